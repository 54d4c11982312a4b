"""Talks to the provider. It is imported on first use, so that only sign-ins pay for Authlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests
from authlib.integrations.base_client import errors
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError

from memories.outside.lines import Line, NoAnswerError
from memoryhub.accounts.oidc.claims import Claims
from memoryhub.accounts.oidc.failures import CancelledError, ProviderError, StaleError

TIMEOUT_SECONDS = 10
LOOPBACK = ("localhost", "127.0.0.1", "::1")
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
CHECK_THE_CLIENT = "Check MEMORYHUB_OIDC_CLIENT_ID and MEMORYHUB_OIDC_CLIENT_SECRET."
# Any visitor can make up an error, so only these known ones are put into words.
HINTS = {
    "invalid_client": f"The provider does not accept this client. {CHECK_THE_CLIENT}",
    "unauthorized_client": (
        f"The provider does not let this client use the authorization code flow. {CHECK_THE_CLIENT}"
    ),
    "invalid_scope": "The provider does not offer one of MEMORYHUB_OIDC_SCOPES.",
    "invalid_grant": "The provider no longer accepts the code that it gave.",
}
LINE = Line(seats=3, usual_seconds=1)


class _Session(OAuth2Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        try:
            return LINE.call(partial(super().send, request, **options), TIMEOUT_SECONDS)
        except NoAnswerError:
            raise requests.Timeout from None


class _Client(DjangoOAuth2App):
    client_cls = _Session


def send_there(request: HttpRequest, redirect_uri: str) -> HttpResponse:
    with _explained():
        return _client().authorize_redirect(request, redirect_uri)


def claims_for(request: HttpRequest) -> Claims:
    """Of the person who has come back. Authlib checks the state, signature, issuer and nonce."""
    for_us: Any = {"aud": {"essential": True, "value": settings.OIDC_CLIENT_ID}}
    with _explained():
        client = _client()
        token = client.authorize_access_token(request, claims_options=for_us)
        if "id_token" not in token:
            raise ProviderError("The provider sent no ID token.")
        # Some providers put little more than the subject in the ID token.
        details: dict[str, Any] = {}
        if client.server_metadata.get("userinfo_endpoint"):
            details = client.userinfo(token=token)
        return Claims.read(token["userinfo"], details)


def check(redirect_uri: str) -> None:
    """Tries all that needs no person. A provider judges the client before a made-up code."""
    with _explained():
        client = _client()
        if not client.fetch_jwk_set().get("keys"):
            raise ProviderError("The provider publishes no signing keys. Have it sign with RS256.")
        try:
            client.fetch_access_token(redirect_uri, code="doctor", code_verifier="v" * 43)
        except errors.OAuthError as error:
            if error.error not in ("invalid_grant", "invalid_request"):
                raise


def _client() -> DjangoOAuth2App:
    """A new one each time, so that it never holds keys or addresses that have changed."""
    _require_https("MEMORYHUB_OIDC_ISSUER", settings.OIDC_ISSUER)
    if not settings.OIDC_CLIENT_ID:
        raise ProviderError("Set MEMORYHUB_OIDC_CLIENT_ID to the id that the provider gave.")
    client = _Client(
        DjangoIntegration("oidc"),
        "oidc",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET or None,
        issuer=settings.OIDC_ISSUER,
        server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES])),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )
    metadata = client.load_server_metadata()
    for name in ENDPOINTS:
        _require_https(f"The provider's {name}", metadata.get(name) or "")
    methods = metadata.get("token_endpoint_auth_methods_supported") or []
    takes_only_a_form = "client_secret_post" in methods and "client_secret_basic" not in methods
    if settings.OIDC_CLIENT_SECRET and takes_only_a_form:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _require_https(name: str, url: str) -> None:
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK
    if parts.scheme != "https" and not is_local:
        raise ProviderError(f"{name} must be an address that starts with https://.")


@contextmanager
def _explained() -> Iterator[None]:
    """The libraries' own messages may quote a token."""
    try:
        yield
    except errors.OAuthError as error:
        raise _of_the_protocol(error) from None
    except requests.RequestException as error:
        raise ProviderError(_of_the_network(error)) from None
    except (JoseError, ValueError, TypeError, AttributeError) as error:
        problem = f"The provider's answer is not OpenID Connect ({type(error).__name__})."
        raise ProviderError(f"{problem} Check MEMORYHUB_OIDC_ISSUER.") from None


def _of_the_protocol(error: errors.OAuthError) -> Exception:
    if isinstance(error, errors.MismatchingStateError):
        return StaleError()
    if error.error == "access_denied":
        return CancelledError()
    if isinstance(error, errors.MismatchingIssuerError):
        return ProviderError(
            "The provider calls itself something else. MEMORYHUB_OIDC_ISSUER must be exactly the "
            '"issuer" in its /.well-known/openid-configuration, to the last slash.'
        )
    if isinstance(error, errors.InvalidIDTokenError | errors.InvalidUserInfoError):
        return ProviderError(
            f"What the provider says of the person failed a check ({error.error}). "
            "It must sign with a published key, and both clocks must be right."
        )
    return ProviderError(HINTS.get(error.error, "The provider refused. Its own log says why."))


def _of_the_network(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return (
            "The provider's certificate is not accepted. "
            "For a private authority, set REQUESTS_CA_BUNDLE to its file."
        )
    if isinstance(error, requests.Timeout):
        problem = f"The provider did not answer within {TIMEOUT_SECONDS} seconds."
    elif isinstance(error, requests.JSONDecodeError):
        problem = "The provider's answer is not JSON."
    elif error.response is not None:
        path = urlsplit(error.response.url).path
        problem = f"The provider answers {error.response.status_code} at {path}."
    else:
        problem = "The provider can't be reached."
    return f"{problem} Check MEMORYHUB_OIDC_ISSUER."
