import uuid
from collections.abc import Collection

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memories.models.memory import Memory, bulky_of
from memories.models.namespace import Namespace


class Descent(models.TextChoices):
    """How a memory came to take the place of another."""

    SUPERSEDED = "superseded"  # It says what holds now.
    MERGED = "merged"  # It was made from the other, and holds its words.
    UNMERGED = "unmerged"  # That merge was undone. It lies in the trash, with those words.
    SEPARATE = "separate"  # It was restored after the undo, so its text is now its own.


class LinkQuerySet(models.QuerySet["Link"]):
    def between(self, first: Memory, second: Memory) -> "LinkQuerySet":
        return self.filter(Q(origin=first, target=second) | Q(origin=second, target=first))

    def touching(self, memories: Collection[Memory | uuid.UUID]) -> "LinkQuerySet":
        ids = [getattr(memory, "pk", memory) for memory in memories]
        return self.filter(Q(origin__among=ids) | Q(target__among=ids))

    def with_ends(self) -> "LinkQuerySet":
        return self.select_related("origin", "target").defer(*bulky_of("origin", "target"))


class Link(models.Model):
    """An edge between two memories. Composite foreign keys keep it inside one namespace."""

    class Kind(models.TextChoices):
        RELATED = "related"
        REPLACES = "replaces"
        CONFLICTS = "conflicts"

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="links")
    origin = models.ForeignKey(Memory, models.CASCADE, related_name="links_out", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="links_in")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.RELATED)
    descent = models.CharField(
        max_length=10,
        choices=Descent,
        blank=True,
        editable=False,
        help_text="Of a replaces link: whether the origin superseded it, or was merged from it.",
    )
    proposal = models.CharField(
        max_length=10,
        choices=Descent,
        blank=True,
        editable=False,
        help_text="Of a conflict: what its origin, which waits, will do to the target if kept.",
    )
    automatic = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = LinkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["origin", "target", "kind"], name="one_link_of_a_kind"),
            models.CheckConstraint(condition=~Q(origin=F("target")), name="no_link_to_itself"),
            models.CheckConstraint(
                condition=Q(kind="replaces") | Q(descent=""), name="only_replacing_has_a_descent"
            ),
        ]

    def __str__(self) -> str:
        return f"Link {self.pk} ({self.kind})"

    def other_than(self, memory: Memory) -> Memory:
        if self.origin_id == memory.pk:
            return self.target
        return self.origin
