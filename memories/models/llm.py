import base64

from cryptography.fernet import Fernet
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memories import limits
from memories.models import rows
from memories.models.namespace import Namespace

TRUSTS = "SELECT 1 FROM memories_sitesettings WHERE %(model)s::text = ANY(trusted_models)"


def _cipher() -> Fernet:
    return Fernet(
        base64.urlsafe_b64encode(
            salted_hmac("memories.Endpoint", "key", algorithm="sha256").digest()
        )
    )


class Endpoint(models.Model):
    """An OpenAI-compatible LLM: one person's, one service's or, with neither set, the site's."""

    namespace = models.OneToOneField(Namespace, models.CASCADE, null=True, blank=True)
    service = models.OneToOneField("accounts.Service", models.CASCADE, null=True, blank=True)
    url = models.CharField(
        "URL", max_length=500, blank=True, help_text="For example http://localhost:11434/v1"
    )
    model = models.CharField(max_length=limits.ID_CHARS, blank=True)
    encrypted_key = models.TextField(blank=True, editable=False)

    class Meta:
        verbose_name = "LLM endpoint"
        constraints = [
            models.UniqueConstraint(
                fields=["namespace", "service"], nulls_distinct=False, name="one_site_endpoint"
            ),
            models.CheckConstraint(
                condition=Q(namespace=None) | Q(service=None), name="endpoint_has_one_holder"
            ),
        ]

    def __str__(self) -> str:
        return f"LLM of {self.namespace or self.service or 'the site'}"

    @property
    def key(self) -> str:
        if not self.encrypted_key:
            return ""
        return _cipher().decrypt(self.encrypted_key).decode()

    @key.setter
    def key(self, secret: str) -> None:
        self.encrypted_key = ""
        if secret:
            self.encrypted_key = _cipher().encrypt(secret.encode()).decode()


class EndpointOptions(models.Model):
    """How to ask one model at one URL, which has refused the usual options or needs more room."""

    digest = models.CharField(primary_key=True, max_length=64)
    options = models.JSONField()
    found_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "endpoint options"

    def __str__(self) -> str:
        return f"Options found on {self.found_at:%Y-%m-%d}"


class TrackRecord(models.Model):
    """How one model at one URL has done at drawing facts. Recent answers weigh most."""

    # A strong model slips in about one answer of 60, and a 2B one in one of five.
    DOUBTED_SHARE = 0.07
    # A new model starts as if with so many sound answers, so that a first slip doesn't condemn it.
    CREDIT = 15

    digest = models.CharField(primary_key=True, max_length=64)
    model = models.CharField(max_length=limits.ID_CHARS, blank=True)
    answers = models.FloatField(default=0)
    slips = models.FloatField(default=0)
    pace = models.FloatField(null=True, help_text="The seconds that an answer has lately taken.")
    used_at = models.DateTimeField(default=timezone.now)
    trial_started_at = models.DateTimeField(null=True)
    verdict = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Record of {self.model or 'a person’s own model'}"

    @property
    def is_doubted(self) -> bool:
        return self.slips > self.DOUBTED_SHARE * (self.answers + self.CREDIT)


class SiteSettings(models.Model):
    """The admin's choices about LLMs. There is one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    people_choose_model = models.BooleanField(
        default=False,
        help_text="People may pick another model on the site's LLM, paid for by the site's key.",
    )
    private_hosts = ArrayField(
        models.CharField(max_length=limits.ID_CHARS),
        default=list,
        blank=True,
        help_text=(
            "Hosts in private networks that a person's own LLM may be on, as host or host:port."
        ),
    )
    trusted_models = ArrayField(
        models.CharField(max_length=limits.ID_CHARS),
        default=list,
        blank=True,
        help_text="The models that may see local-only memories.",
    )
    shown_memories = models.PositiveSmallIntegerField(
        default=8, help_text="How many similar memories the LLM sees, so that it can update them."
    )
    shown_distance = models.FloatField(
        default=0.85, help_text="The cosine distance within which they must lie."
    )

    class Meta:
        verbose_name_plural = "site settings"
        constraints = [
            models.CheckConstraint(condition=Q(id=1), name="one_site"),
            models.CheckConstraint(
                condition=Q(shown_memories__lte=50, shown_distance__range=(0, 2)),
                name="shown_memories_in_range",
                violation_error_message=(
                    "Show at most 50 memories, within a distance between 0 and 2."
                ),
            ),
        ]

    def __str__(self) -> str:
        return "Site settings"

    @classmethod
    def trusts(cls, model: str) -> bool:
        return bool(model and rows.fetch_prepared(TRUSTS, {"model": model}))
