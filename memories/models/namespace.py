from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from memories import limits
from memories.errors import NotFoundError
from policies.models import Layer, PolicyProfile, default_profile


def team_key(pk: int) -> str:
    return f"{Layer.TEAM}-{pk}"


class NamespaceManager(models.Manager["Namespace"]):
    def public(self) -> "Namespace":
        return self.get(layer=Layer.PUBLIC)

    def personal(self, owner_id: int) -> "Namespace":
        """Made on first use."""
        defaults = {"layer": Layer.PERSONAL, "policy": lambda: default_profile(Layer.PERSONAL)}
        return self.get_or_create(owner_id=owner_id, defaults=defaults)[0]


class Namespace(models.Model):
    """A set of memories: the public one, a team's, or one owner's, with their choices about it."""

    layer = models.CharField(max_length=10, choices=Layer)
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    policy = models.ForeignKey(PolicyProfile, models.PROTECT, related_name="namespaces")
    created_at = models.DateTimeField(auto_now_add=True)
    # A job that began before an erasure may hold erased text. It sees this change and starts again.
    erasures = models.PositiveIntegerField(default=0, editable=False)

    name = models.CharField(
        max_length=limits.TEAM_NAME_CHARS, blank=True, default="", db_default=""
    )
    service = models.ForeignKey(
        "accounts.Service",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="teams",
        help_text="Whose group the team follows. Unset for one that is kept by hand.",
    )
    external_id = models.CharField(
        "team id", max_length=limits.ID_CHARS, blank=True, default="", db_default=""
    )
    approval = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Members' entries wait for the team's moderators.",
    )
    closed_at = models.DateTimeField(
        null=True, editable=False, help_text="When its group was deleted. Nobody reads it since."
    )

    capture = models.BooleanField(default=True, help_text="Learn from my chats.")
    recall = models.BooleanField(default=True, help_text="Use memories in my chats.")
    profile = models.BooleanField(
        default=True, db_default=True, help_text="Send my profile with every message."
    )
    ask_first = models.BooleanField(
        default=False, help_text="Ask me before keeping anything from a chat."
    )
    always_share = models.BooleanField(
        default=False, help_text="Send public candidates to the moderators at once."
    )
    forget_with_chat = models.BooleanField(
        default=False, help_text="When I delete a chat, forget what came only from it."
    )
    context_messages = models.PositiveSmallIntegerField(
        default=4,
        validators=[MinValueValidator(1), MaxValueValidator(limits.CONTEXT_MESSAGES)],
        help_text="How many earlier messages are read to understand my latest one.",
    )
    never_remember = ArrayField(
        models.CharField(max_length=limits.TOPIC_CHARS),
        default=list,
        blank=True,
        help_text="Topics, in my own words, on which nothing is learnt from my chats.",
    )
    new_topics = ArrayField(
        models.CharField(max_length=limits.TOPIC_CHARS),
        default=list,
        editable=False,
        help_text="Those for which I have yet to keep or erase what was already there.",
    )

    objects = NamespaceManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["layer"], condition=Q(layer=Layer.PUBLIC), name="one_public_namespace"
            ),
            models.CheckConstraint(
                condition=Q(layer__in=[Layer.PUBLIC, Layer.TEAM], owner=None)
                | Q(layer=Layer.PERSONAL, owner__isnull=False),
                name="only_personal_namespaces_have_an_owner",
            ),
            models.CheckConstraint(
                condition=Q(layer=Layer.TEAM) ^ Q(external_id=""), name="only_teams_have_an_id"
            ),
            models.UniqueConstraint(
                fields=["service", "external_id"],
                condition=Q(layer=Layer.TEAM),
                nulls_distinct=False,
                name="one_team_per_service_id",
                violation_error_message="Another team has this id.",
            ),
        ]

    def __str__(self) -> str:
        if self.is_personal:
            return str(self.owner)
        if self.is_team:
            return self.name
        return self.get_layer_display()

    @property
    def label(self) -> str:
        """For admins, who must tell namesakes apart."""
        if self.owner:
            return self.owner.label
        return str(self)

    @property
    def key(self) -> str:
        """What `Caller.namespace` finds it by. Two services may give their teams the same id."""
        if self.is_team:
            return team_key(self.pk)
        return self.layer

    @property
    def full_id(self) -> str:
        """Of a team, for where its id alone would fit several."""
        return f"{self.service or ''}/{self.external_id}"

    @property
    def is_personal(self) -> bool:
        return self.layer == Layer.PERSONAL

    @property
    def is_public(self) -> bool:
        return self.layer == Layer.PUBLIC

    @property
    def is_team(self) -> bool:
        return self.layer == Layer.TEAM

    @property
    def is_shared(self) -> bool:
        return self.is_public or self.is_team

    def lock(self) -> None:
        """Waits for other writers, and holds them off until the transaction ends.

        Take a personal namespace before a shared one, and shared ones in the order of their ids.
        """
        locking = Namespace.objects.select_for_update(no_key=True)
        try:
            self.refresh_from_db(fields=["erasures"], from_queryset=locking)
        except Namespace.DoesNotExist:
            if self.is_team:
                raise NotFoundError("This team has been deleted.") from None
            raise NotFoundError("This person has been deleted.") from None


class Scope(models.Model):
    """A folder, a model or the like where the owner has chatted. They can keep it apart."""

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="scopes", db_index=False)
    name = models.CharField(max_length=limits.ID_CHARS)
    label = models.CharField(max_length=limits.ID_CHARS, blank=True)
    apart = models.BooleanField(
        default=False, help_text="What is learnt here is recalled only here."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["namespace", "name"], name="one_scope_per_name")
        ]

    def __str__(self) -> str:
        return self.name
