"""What a service says of its people: their names, their emails, and whether they may come in."""

import re
import string

from django.db.models import QuerySet

from memoryhub.accounts.models import EMAIL_CHARS, NAME_CHARS, User

# Control characters, and those that turn the text around them back to front.
UNSHOWN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def describe(person: User, name: str | None = None, email: str | None = None) -> None:
    """Writes only what differs. A blank name leaves the one they have; a blank email doesn't."""
    changes: dict[str, str] = {}
    name = _tidy_name(name or "")
    if name and name != person.get_full_name():
        changes |= {"first_name": name, "last_name": ""}
    if email is not None and not person.has_admin_rights:
        changes["email"] = tidy_email(email)
    changed = [field for field, value in changes.items() if getattr(person, field) != value]
    for field in changed:
        setattr(person, field, changes[field])
    person.save(update_fields=changed)


def switch(person: User, *, on: bool) -> None:
    """For a service, which has no say over an admin, or over someone an admin switched off."""
    is_kept_off = not person.is_active and not person.switched_off_by_service
    if person.is_active == on or is_kept_off or person.has_admin_rights:
        return
    # An admin may have acted since the row was read.
    as_read = User.objects.filter(
        pk=person.pk, is_active=not on, switched_off_by_service=person.switched_off_by_service
    )
    as_read.update(is_active=on, switched_off_by_service=not on)
    person.refresh_from_db(fields=["is_active", "switched_off_by_service"])


def tidy_email(email: str) -> str:
    """Blank if it can't be kept as it is: cut or cleaned, it could be someone else's."""
    email = email.strip(" ")
    if len(email) > EMAIL_CHARS or not email.isprintable():
        return ""
    return email


def email_key(email: str) -> str:
    """Unicode's own rules of case would take a Kelvin sign for a k, and a long s for an s."""
    return email.translate(ASCII_LOWER)


def with_email(among: QuerySet[User], email: str) -> list[User]:
    if not email:
        return []
    alike = among.filter(email__iexact=email).order_by("pk")
    return [person for person in alike if email_key(person.email) == email_key(email)]


def _tidy_name(name: str) -> str:
    return " ".join(UNSHOWN.sub(" ", name).split())[:NAME_CHARS].rstrip()
