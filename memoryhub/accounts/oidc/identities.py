"""Finds or makes the account of someone whom the provider vouches for, and follows its claims."""

import uuid
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from memories.curate import groups
from memories.errors import ForbiddenError
from memories.models import Membership
from memoryhub.accounts import people
from memoryhub.accounts.models import Identity, Service, User
from memoryhub.accounts.oidc import joining
from memoryhub.accounts.oidc.claims import Claims

SWITCHED_OFF = "Your account is switched off. Its memories are kept. Ask your admin."


@transaction.atomic
def admit(claims: Claims) -> User:
    joining.lock()
    identity = _identity(claims.subject)
    if identity.person.has_admin_rights:
        raise ForbiddenError("This is an admin's account, and an admin signs in with a password.")
    identity.email = people.email_key(claims.email)
    identity.is_moderator = claims.is_moderator
    identity.signed_in_at = timezone.now()
    identity.save()
    if not identity.person.service_id:
        people.describe(identity.person, claims.name, claims.email)
    counterpart = joining.counterpart_of(identity)
    # A second account would be a way round the switch.
    if not identity.person.is_active or (counterpart and not counterpart.is_active):
        raise ForbiddenError(SWITCHED_OFF)
    if counterpart:
        joining.join(identity, counterpart)
    _follow_teams(identity, claims.teams)
    return identity.person


def _identity(subject: str) -> Identity:
    known = Identity.objects.current().filter(subject=subject).first()
    if known:
        return known
    person = User.objects.create_user(uuid.uuid4().hex)
    return Identity(issuer=settings.OIDC_ISSUER, subject=subject, person=person)


def _follow_teams(identity: Identity, team_ids: list[str]) -> None:
    groups.follow(_service(), identity.person, dict.fromkeys(team_ids, ""))
    identity.person.memberships.filter(team__in=identity.moderated_teams).update(is_moderator=True)
    identity.moderated_teams = []
    identity.save(update_fields=["moderated_teams"])


def _service() -> Service:
    """The provider's own, so that its teams are apart from any other's of the same id."""
    known = Service.objects.filter(issuer=settings.OIDC_ISSUER).first()
    if known:
        return known
    name = f"Sign-in at {urlsplit(settings.OIDC_ISSUER).hostname}"[:90]
    if Service.objects.filter(name=name).exists():
        name = f"{name} {uuid.uuid4().hex[:6]}"
    return Service.objects.create(name=name, issuer=settings.OIDC_ISSUER)


@transaction.atomic
def drop_lapsed_teams() -> None:
    """The provider is asked only at sign-in, so what it said then holds only for a while."""
    joining.lock()
    claimed = Membership.objects.filter(team__service__issuer__gt="", team__closed_at=None)
    lapsed = claimed.exclude(
        team__service__issuer=settings.OIDC_ISSUER,
        person__in=Identity.objects.fresh().values("person"),
    )
    for membership in lapsed.filter(is_moderator=True):
        for identity in Identity.objects.current().filter(person=membership.person_id):
            identity.moderated_teams.append(membership.team_id)
            identity.save(update_fields=["moderated_teams"])
    lapsed.delete()
