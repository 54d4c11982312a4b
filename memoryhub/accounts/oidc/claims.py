"""What the provider says of a person."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from memories import limits
from memoryhub.accounts import people
from memoryhub.accounts.oidc.failures import ProviderError


@dataclass(frozen=True)
class Claims:
    subject: str
    name: str
    email: str  # Blank unless the provider has verified it.
    teams: list[str]
    is_moderator: bool

    @classmethod
    def read(cls, id_token: Mapping[str, Any], userinfo: Mapping[str, Any]) -> "Claims":
        said = {**userinfo, **id_token}
        if not _is_an_id(said["sub"]):
            raise ProviderError(f"A subject takes 1 to {limits.ID_CHARS} printable characters.")
        return cls(
            subject=said["sub"],
            name=_name(said),
            email=_verified_email(id_token, userinfo),
            teams=_values(said, settings.OIDC_TEAMS_CLAIM)[: limits.TEAMS],
            is_moderator=settings.OIDC_MODERATOR_ROLE in _values(said, settings.OIDC_ROLES_CLAIM),
        )


def _name(said: Mapping[str, Any]) -> str:
    whole = _text(said, "name") or f"{_text(said, 'given_name')} {_text(said, 'family_name')}"
    handle = _text(said, "preferred_username") or _text(said, "email")
    # Everyone sees a name, so it is never a whole email.
    return whole.strip() or handle.partition("@")[0]


def _verified_email(*sources: Mapping[str, Any]) -> str:
    """The address and the word on it must come from one source."""
    for said in sources:
        if "email" in said and "email_verified" in said:
            if said["email_verified"] is not True:
                return ""
            return people.tidy_email(_text(said, "email"))
    return ""


def _values(said: Mapping[str, Any], claim: str) -> list[str]:
    """`claim` is a name, which may hold dots, or else a path such as realm_access.roles."""
    found: Any = said.get(claim)
    if found is None:
        found = _at_path(said, claim)
    if not isinstance(found, list):
        found = [found]
    values = (str(value) for value in found if type(value) in (str, int))
    return sorted(set(filter(_is_an_id, values)))


def _at_path(found: Any, path: str) -> Any:
    for step in path.split("."):
        if not isinstance(found, Mapping):
            return None
        found = found.get(step)
    return found


def _is_an_id(value: Any) -> bool:
    is_text = isinstance(value, str) and bool(value.strip())
    return is_text and len(value) <= limits.ID_CHARS and value.isprintable()


def _text(said: Mapping[str, Any], claim: str) -> str:
    value = said.get(claim)
    if isinstance(value, str):
        return value
    return ""
