from django.conf import settings
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat

from memories.models.namespace import Namespace
from policies.models import Layer


class TeamQuerySet(models.QuerySet["Team"]):
    def answering_to(self, team_id: str) -> "TeamQuerySet":
        """By the id alone, or by `Namespace.full_id`."""
        full_id = Concat("service__name", Value("/"), "external_id")
        return self.alias(full=full_id).filter(Q(external_id=team_id) | Q(full=team_id))


class TeamManager(models.Manager["Team"]):
    def get_queryset(self) -> TeamQuerySet:
        return TeamQuerySet(self.model, using=self._db).filter(layer=Layer.TEAM)


class Team(Namespace):
    """The namespaces that have members."""

    objects = TeamManager()  # type: ignore[misc]

    class Meta:
        proxy = True


class Membership(models.Model):
    team = models.ForeignKey(Namespace, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships", db_index=False
    )
    is_moderator = models.BooleanField("moderator", default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "team"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.person} in {self.team}"
