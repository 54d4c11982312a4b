"""The way to the provider, and back."""

import logging

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from memories.errors import RefusedError
from memoryhub.accounts import links
from memoryhub.accounts.oidc import backend, identities
from memoryhub.accounts.oidc.failures import ProviderError

logger = logging.getLogger(__name__)

NEXT = "oidc_next"


@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """A link, not a form: the content security policy keeps a form's redirect on this site."""
    if not settings.OIDC_ISSUER:
        raise Http404
    from memoryhub.accounts.oidc import provider

    wanted = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(wanted, request.get_host(), request.is_secure()):
        wanted = "/"
    request.session[NEXT] = wanted
    try:
        return provider.send_there(request, _redirect_uri(request))
    except RefusedError as error:
        return _refuse(request, error)


@never_cache
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from memoryhub.accounts.oidc import provider

    try:
        person = identities.admit(provider.claims_for(request))
    except RefusedError as error:
        return _refuse(request, error)
    wanted = request.session.pop(NEXT, "/")
    login(request, person, backend.PATH)
    # A moment, since a length of time would start again whenever the session is saved.
    request.session.set_expiry(timezone.now() + settings.OIDC_SESSION)
    return HttpResponseRedirect(wanted)


def _redirect_uri(request: HttpRequest) -> str:
    return links.for_browsers(request, reverse("oidc-finish"))


def _refuse(request: HttpRequest, error: RefusedError) -> HttpResponse:
    reason = str(error)
    if isinstance(error, ProviderError):
        logger.warning("A sign-in failed. %s", error)
        reason = (
            f"Signing in with {settings.OIDC_NAME} is not working. "
            "If it goes on, tell your admin: MemoryHub’s log says why."
        )
    context = {"reason": reason, "next": request.session.get(NEXT, "/")}
    return render(request, "accounts/refused.html", context, status=error.status)
