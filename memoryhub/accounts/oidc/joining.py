"""When the provider's person and a service's person are one, and making their accounts one."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.utils import timezone

from memories.curate import uniting
from memories.errors import RefusedError
from memoryhub.accounts import people
from memoryhub.accounts.models import Identity, User

logger = logging.getLogger(__name__)

# After this the email may have gone to someone else, so a join waits for the next sign-in.
VERIFIED_FOR = timedelta(days=30)


def lock() -> None:
    """Until the transaction ends, no other sign-in or join changes what the rules read."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended('identities', 0))")


def counterpart_of(identity: Identity) -> User | None:
    """The one person of a trusted service who has its verified email, if there is no doubt."""
    account = identity.person
    if not identity.email or account.service_id or account.has_admin_rights:
        return None
    if Identity.objects.current().filter(email=identity.email).exclude(pk=identity.pk).exists():
        return None
    vouched_for = User.objects.filter(service__emails_trusted=True, is_agent=False)
    alike = people.with_email(vouched_for, identity.email)
    if len(alike) != 1:
        return None
    [person] = alike
    if person.has_admin_rights or person.identities.current().exists():
        return None
    return person


def join_if_signed_in_before(person: User) -> None:
    """For a trusted service's person, who may have come through the provider first."""
    if not (settings.OIDC_ISSUER and person.email and person.is_active):
        return
    waiting = Identity.objects.current().filter(
        email=people.email_key(person.email),
        signed_in_at__gt=timezone.now() - VERIFIED_FOR,
        person__service=None,
        person__is_active=True,
    )
    if not waiting.exists():
        return
    with transaction.atomic():
        lock()
        identity = waiting.first()
        if identity and counterpart_of(identity) == person:
            join(identity, person)


def join(identity: Identity, person: User) -> None:
    """The service's account stays, and takes over all that the provider's had."""
    account = identity.person
    try:
        with transaction.atomic():
            uniting.unite(person, account)
            person.groups.add(*account.groups.all())
            if not person.get_full_name():
                people.describe(person, account.get_full_name())
            _take_over_log(person, account)
            account.delete()
    except RefusedError as error:
        logger.warning("People %s and %s stay apart. %s", account.pk, person.pk, error)
    else:
        identity.person = person


def _take_over_log(person: User, account: User) -> None:
    """What admins did to the account that goes, such as resetting its password, stays in sight."""
    about = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(User), object_id=str(account.pk)
    )
    about.update(object_id=str(person.pk))
