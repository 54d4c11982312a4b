from typing import Any

from django.contrib.auth.backends import BaseBackend

from memoryhub.accounts.models import ORDINARY, Identity, User

PATH = "memoryhub.accounts.oidc.backend.ProviderBackend"


class ProviderBackend(BaseBackend):
    """Holds the sessions that began at the provider, and gives the role that it claims."""

    def get_user(self, user_id: int) -> User | None:
        ordinary = User.objects.filter(ORDINARY)
        return ordinary.filter(pk=user_id, identities__in=Identity.objects.current()).first()

    def get_user_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        """Apart from the Moderators group, so that a claim never takes what an admin gave."""
        if user_obj.is_active and user_obj.identities.moderating().exists():
            return {"memories.moderate"}
        return set()
