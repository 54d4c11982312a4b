from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from memories import limits
from memories.errors import NotFoundError
from policies.models import Layer, PolicyProfile, default_profile


class NamespaceManager(models.Manager["Namespace"]):
    def public(self) -> "Namespace":
        return self.get(layer=Layer.PUBLIC)

    def personal(self, owner_id: int) -> "Namespace":
        """Made on first use."""
        defaults = {"layer": Layer.PERSONAL, "policy": lambda: default_profile(Layer.PERSONAL)}
        return self.get_or_create(owner_id=owner_id, defaults=defaults)[0]


class Namespace(models.Model):
    """A set of memories: the public one, or one owner's, with that owner's choices about it."""

    layer = models.CharField(max_length=10, choices=Layer)
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    policy = models.ForeignKey(PolicyProfile, models.PROTECT, related_name="namespaces")
    created_at = models.DateTimeField(auto_now_add=True)
    # A job that began before an erasure may hold erased text. It sees this change and starts again.
    erasures = models.PositiveIntegerField(default=0, editable=False)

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
                condition=Q(layer=Layer.PUBLIC, owner=None)
                | Q(layer=Layer.PERSONAL, owner__isnull=False),
                name="only_personal_namespaces_have_an_owner",
            ),
        ]

    def __str__(self) -> str:
        if self.is_personal:
            return str(self.owner)
        return self.get_layer_display()

    @property
    def is_personal(self) -> bool:
        return self.layer == Layer.PERSONAL

    @property
    def is_public(self) -> bool:
        return self.layer == Layer.PUBLIC

    def lock(self) -> None:
        """Waits for other writers, and holds them off until the transaction ends.

        Take a personal namespace before the public one.
        """
        locking = Namespace.objects.select_for_update(no_key=True)
        try:
            self.refresh_from_db(fields=["erasures"], from_queryset=locking)
        except Namespace.DoesNotExist:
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
