"""A real OpenID Connect provider on loopback: PyPI's oidc-provider-mock."""

import subprocess
from contextlib import contextmanager

import requests
from django.test import Client

from memoryhub.accounts.models import User
from tests.support.server import ROOT, free_port, wait_for

PROGRAM = ROOT / ".cache/provider/bin/oidc-provider-mock"


class Provider:
    def __init__(self, url):
        self.url = url

    @classmethod
    @contextmanager
    def running(cls):
        """It checks the client's secret and redirect URI, and wants a nonce."""
        assert PROGRAM.exists(), "`make test` installs the provider."
        port = free_port()
        options = [f"--port={port}", "--require-registration=true", "--require-nonce=true"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([PROGRAM, *options], **quiet) as process:
            try:
                provider = cls(f"http://127.0.0.1:{port}")
                wait_for(provider.answers)
                yield provider
            finally:
                process.kill()

    def answers(self):
        try:
            return requests.get(f"{self.url}/jwks").ok
        except requests.ConnectionError:
            return False

    def serve(self, settings, site="http://testserver"):
        """Registers the site, and sets it up as an operator would."""
        wanted = {"redirect_uris": [f"{site}/oidc/callback"]}
        client = requests.post(f"{self.url}/oauth2/clients", json=wanted).json()
        settings.PUBLIC_URL = site
        settings.OIDC_ISSUER = self.url
        settings.OIDC_CLIENT_ID = client["client_id"]
        settings.OIDC_CLIENT_SECRET = client["client_secret"]
        settings.OIDC_TEAMS_CLAIM = "groups"
        settings.OIDC_MODERATOR_ROLE = "librarians"
        return self

    def knows(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def answer(self, url, **form):
        """Where the browser is sent once the provider's form is filled in."""
        return requests.post(url, form, allow_redirects=False).headers["Location"]

    def sign_in(self, subject, start="/oidc/signin", **claims):
        self.knows(subject, **claims)
        return Visit(self, subject, start)


class Visit:
    def __init__(self, provider, subject, start):
        self.browser = Client()
        self.callback = provider.answer(self.browser.get(start).url, sub=subject)
        self.reply = self.browser.get(self.callback)

    @property
    def user(self):
        """Whose pages the session opens now, if anyone's."""
        reply = self.browser.get("/settings/password")
        if reply.status_code != 200:
            return None
        return User.objects.get(pk=reply.wsgi_request.user.pk)
