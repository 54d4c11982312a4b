"""Sign-in links, by which a service sends one of its people to the pages without a password."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.backends import BaseBackend
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from memories.access import PERSON_HEADER, Caller
from memories.errors import ForbiddenError, NoPersonError
from memoryhub.accounts import models, people
from memoryhub.accounts.models import ORDINARY, SignInLink, User, digest

LIFETIME = timedelta(minutes=5)
NAME_CHARS = models.NAME_CHARS  # A released name.
BACKEND = "memoryhub.accounts.links.LinkBackend"


class LinkBackend(BaseBackend):
    """Holds the sessions that began with a link, so that none outlasts a promotion to admin."""

    def get_user(self, user_id: int) -> User | None:
        return User.objects.filter(ORDINARY, pk=user_id).first()


def issue(caller: Caller, request: HttpRequest, name: str = "") -> str:
    """The link's URL. `name` becomes what the pages call the person."""
    if not caller.service:
        raise ForbiddenError("Only a service key can ask for a sign-in link.")
    person = caller.person
    if not person:
        raise NoPersonError(f"Name the person in the {PERSON_HEADER} header.")
    if person.has_admin_rights:
        raise ForbiddenError("An admin signs in with a password, never by a link.")
    people.describe(person, name)
    SignInLink.objects.filter(expires_at__lte=timezone.now()).delete()
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + LIFETIME
    SignInLink.objects.create(user=person, digest=digest(token), expires_at=expires_at)
    return for_browsers(request, reverse("sign-in-link", args=[token]))


def for_browsers(request: HttpRequest, path: str) -> str:
    """The request may have come by an address that only other servers reach."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    return request.build_absolute_uri(path)


def holder(token: str) -> User | None:
    link = _usable(token).select_related("user").first()
    if not link:
        return None
    return link.user


def use_up(token: str) -> bool:
    """True for only one of those who try, even at the same moment."""
    deleted, _ = _usable(token).delete()
    return deleted > 0


def _usable(token: str) -> QuerySet[SignInLink]:
    # The account may have changed since the link was made.
    unexpired = SignInLink.objects.filter(expires_at__gt=timezone.now())
    return unexpired.filter(digest=digest(token), user__in=User.objects.filter(ORDINARY))
