from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone


class Layer(models.TextChoices):
    PERSONAL = "personal"
    PUBLIC = "public"
    TEAM = "team"


# How the person wants to be answered. The model is told to follow it, unlike any other kind.
INSTRUCTION = "instruction"

KINDS = {
    Layer.PERSONAL.value: [
        "fact",
        "preference",
        "decision",
        "rationale",
        "open_question",
        "todo",
        "glossary",
        "pattern",
        INSTRUCTION,
    ],
    Layer.PUBLIC.value: ["concept", "definition", "taxonomy", "relationship", "claim", "pattern"],
}
# What is shared with a team may come from either, but nobody instructs a colleague's assistant.
KINDS[Layer.TEAM.value] = [
    kind
    for kind in dict.fromkeys(KINDS[Layer.PERSONAL] + KINDS[Layer.PUBLIC])
    if kind != INSTRUCTION
]

DEFAULTS: dict[str, dict[str, Any]] = {
    Layer.PERSONAL: {
        "allowed_kinds": KINDS[Layer.PERSONAL],
        "dedup_threshold": 0.93,
        "rewording_min": 0.75,
        "novelty_min": 0.10,
        "link_threshold": 0.60,
        "max_links": 3,
        "tag_jaccard_cap": 0.80,
        "recall_k": 30,
        "recall_floor": 0.05,
    },
    Layer.PUBLIC: {
        "allowed_kinds": KINDS[Layer.PUBLIC],
        "dedup_threshold": 0.95,
        "rewording_min": 0.90,
        "novelty_min": 0.20,
        "link_threshold": 0.65,
        "max_links": 2,
        "tag_jaccard_cap": 0.80,
        "recall_k": 30,
        "recall_floor": 0.40,
    },
}
DEFAULTS[Layer.TEAM] = DEFAULTS[Layer.PUBLIC] | {
    "allowed_kinds": KINDS[Layer.TEAM],
    "recall_floor": 0.22,
}

TUNED = tuple(DEFAULTS[Layer.PERSONAL])
SHARES = (
    "dedup_threshold",
    "rewording_min",
    "novelty_min",
    "link_threshold",
    "tag_jaccard_cap",
    "recall_floor",
)
MAXIMA = dict.fromkeys(SHARES, 1) | {"max_links": 10, "recall_k": 50}


def share(label: str, help_text: str) -> "models.FloatField[float, float]":
    validators = [MinValueValidator(0), MaxValueValidator(1)]
    return models.FloatField(label, help_text=help_text, validators=validators)


class PolicyProfile(models.Model):
    """The thresholds by which a namespace keeps, links and recalls."""

    name = models.CharField(max_length=100)
    layer = models.CharField(max_length=10, choices=Layer)
    is_default = models.BooleanField(
        "default", default=False, help_text="New namespaces of this layer start with it."
    )
    tunable = models.BooleanField(default=True, help_text="People may tune their own copy.")
    copy_of = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="copies",
        help_text="Set on a person's or a team's own copy.",
    )

    allowed_kinds = ArrayField(
        models.CharField(
            max_length=20,
            validators=[
                RegexValidator(r"^[a-z0-9_]+\Z", "A kind is made of a-z, 0-9 and underscores.")
            ],
        ),
        verbose_name="kinds to keep",
        help_text="Other kinds are turned away.",
    )
    dedup_threshold = share(
        "likeness of a duplicate",
        "Two memories this alike are one, unless their meaning, a number or a name differs. "
        "Higher keeps more.",
    )
    rewording_min = share(
        "certainty of a rewording",
        "How sure MemoryHub must be that different words say the same thing. "
        "Below 0.5 counts as 0.5.",
    )
    novelty_min = share(
        "least novelty",
        "Something from a chat that adds less, and corrects nothing, is skipped. "
        "Higher keeps less.",
    )
    link_threshold = share(
        "likeness for a link", "Memories at least this alike are linked. Higher links fewer."
    )
    max_links = models.PositiveSmallIntegerField(
        "most links",
        validators=[MaxValueValidator(MAXIMA["max_links"])],
        help_text="The most links that a new memory gets automatically.",
    )
    tag_jaccard_cap = share(
        "most tag overlap", "No link is made when tags overlap this much: it would add nothing."
    )
    recall_k = models.PositiveSmallIntegerField(
        "memories per message",
        validators=[MaxValueValidator(MAXIMA["recall_k"])],
        help_text="The most that are recalled for one message. Pinned ones come on top.",
    )
    recall_floor = share(
        "least relevance",
        "A memory that matches a message less well than this is left out. Higher recalls less.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["layer"], condition=Q(is_default=True), name="one_default_per_layer"
            ),
            models.UniqueConstraint(
                fields=["name"],
                condition=Q(copy_of=None),
                name="shared_profiles_differ_in_name",
                violation_error_message="Another profile has this name.",
            ),
            models.CheckConstraint(
                condition=Q(layer__in=Layer.values), name="profile_layer_is_known"
            ),
            *(
                models.CheckConstraint(
                    condition=Q(**{f"{field}__range": (0, maximum)}),
                    name=f"{field}_in_range",
                    violation_error_message=f"{field} must be between 0 and {maximum}.",
                )
                for field, maximum in MAXIMA.items()
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def in_force(self) -> "PolicyProfile":
        """A person's copy rests, unchanged, while the admin forbids tuning."""
        if self.copy_of and not self.copy_of.tunable:
            return self.copy_of
        return self

    @property
    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TUNED}


class PolicyChange(models.Model):
    """One entry in a profile's history."""

    profile = models.ForeignKey(PolicyProfile, models.CASCADE, related_name="changes")
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    action = models.CharField(max_length=30)
    before = models.JSONField(default=dict, help_text="The fields that changed, as they were.")
    after = models.JSONField(default=dict, help_text="The same fields, as they became.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Policy change {self.pk} ({self.action})"

    @property
    def differences(self) -> list[tuple[str, Any, Any]]:
        """Each field's label, with its old and new value."""
        labels = {field.name: str(field.verbose_name) for field in PolicyProfile._meta.fields}
        return [(labels[name], self.before[name], new) for name, new in self.after.items()]


def default_profile(layer: str) -> PolicyProfile:
    defaults = {"name": lambda: _default_name(layer), **DEFAULTS[layer]}
    profile, _ = PolicyProfile.objects.get_or_create(
        layer=layer, is_default=True, defaults=defaults
    )
    return profile


def _default_name(layer: str) -> str:
    """An admin may have used the plain one before the layer existed."""
    name = f"Default {layer}"
    if PolicyProfile.objects.filter(name=name, copy_of=None).exists():
        return f"{name} layer"
    return name
