"""Who may call: people, the services that act for them, and their keys."""

import hashlib
import secrets
import uuid
from typing import ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

NAME_CHARS = 150
EMAIL_CHARS = 254
# Whom a service or a provider may sign in. Neither can vouch for an admin.
ORDINARY = Q(is_active=True, is_superuser=False, is_staff=False)
# No form takes a username with spaces, so nobody can have this one.
DELETED = "a deleted account"


class Service(models.Model):
    """A program that acts for many people, such as one Open WebUI."""

    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    emails_trusted = models.BooleanField(
        "trust its emails",
        default=False,
        db_default=False,
        help_text=(
            "Someone who signs in through the provider gets the memories of this service's person "
            "with the same email, and the other way round. Tick this only if nobody can choose "
            "their email there: anyone who could would take a colleague's memories with it."
        ),
    )
    issuer = models.TextField(
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="Of the sign-in provider, if this stands for one and holds its teams.",
    )

    def __str__(self) -> str:
        return self.name

    def person(self, external_id: str, *, is_agent: bool = False) -> "User":
        """The person or agent that this service knows by `external_id`, created on first sight."""
        # "!" is Django's unusable password.
        defaults = {"username": lambda: uuid.uuid4().hex, "password": "!"}
        person, _ = User.objects.get_or_create(
            service=self, external_id=external_id, is_agent=is_agent, defaults=defaults
        )
        return person


class People(UserManager["User"]):
    """Leaves out the stand-in for deleted accounts, so that nothing lists, counts or admits it."""

    use_in_migrations = False

    def get_queryset(self) -> models.QuerySet["User"]:
        return super().get_queryset().exclude(username=DELETED)

    def stand_in(self) -> "User":
        """Histories name it in place of everyone who has been deleted."""
        unusable = {"password": "!", "is_active": False}
        stand_in, _ = super().get_queryset().get_or_create(username=DELETED, defaults=unusable)
        return stand_in


class User(AbstractUser):
    """The owner of one personal layer: a person, or an agent."""

    service = models.ForeignKey(
        Service, models.PROTECT, null=True, blank=True, related_name="people"
    )
    external_id = models.CharField(
        max_length=255, blank=True, help_text="The id by which the service knows them."
    )
    is_agent = models.BooleanField(default=False)
    # Not checked, since services make up addresses for people who have none.
    email = models.CharField("email address", max_length=EMAIL_CHARS, blank=True)
    switched_off_by_service = models.BooleanField(
        "switched off by their service",
        default=False,
        db_default=False,
        help_text="It can switch them on again. Untick this to keep them off.",
    )

    objects: ClassVar[People] = People()

    class Meta:
        verbose_name = "person"
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(
                fields=["service", "external_id", "is_agent"], name="one_person_per_service_id"
            ),
            models.CheckConstraint(
                condition=Q(service=None, external_id="")
                | (Q(service__isnull=False) & ~Q(external_id="")),
                name="external_id_belongs_to_a_service",
                violation_error_message="Give both a service and an external id, or neither.",
            ),
        ]

    def __str__(self) -> str:
        return self.get_full_name() or self.external_id or self.username

    @property
    def label(self) -> str:
        """Tells namesakes apart, for admins and moderators. Others never see an email."""
        detail = self.email or self.external_id or self.username
        if detail == str(self):
            return detail
        return f"{self} ({detail})"

    @property
    def full_label(self) -> str:
        """One person may have an account from each service."""
        if self.service:
            return f"{self.label}, {self.service}"
        return self.label

    @property
    def has_admin_rights(self) -> bool:
        return self.is_superuser or self.is_staff


class IdentityQuerySet(models.QuerySet["Identity"]):
    def current(self) -> "IdentityQuerySet":
        return self.filter(issuer=settings.OIDC_ISSUER)

    def fresh(self) -> "IdentityQuerySet":
        """Those whose claims still hold."""
        return self.current().filter(signed_in_at__gt=timezone.now() - settings.OIDC_CLAIMS_LIFE)

    def moderating(self) -> "IdentityQuerySet":
        if not settings.OIDC_MODERATOR_ROLE:
            return self.none()
        return self.fresh().filter(is_moderator=True)


class Identity(models.Model):
    """Who a person is to a sign-in provider, and what it said at their last sign-in."""

    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    person = models.ForeignKey(User, models.CASCADE, related_name="identities", db_index=False)
    email = models.CharField("verified email", max_length=EMAIL_CHARS, blank=True, db_index=True)
    is_moderator = models.BooleanField("moderator by claim", default=False)
    signed_in_at = models.DateTimeField("last sign-in")
    moderated_teams = ArrayField(
        models.BigIntegerField(),
        default=list,
        editable=False,
        help_text="Those that they moderated when their claims lapsed, for when they are back.",
    )

    objects = IdentityQuerySet.as_manager()

    class Meta:
        verbose_name = "single sign-on"
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity_per_subject"),
            models.UniqueConstraint(fields=["person", "issuer"], name="one_identity_per_person"),
        ]

    def __str__(self) -> str:
        return self.subject


def digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


class KeyQuerySet(models.QuerySet["Key"]):
    def issue(self, holder: Service | User, name: str = "") -> str:
        """Makes a key and returns its secret, which is kept nowhere."""
        secret = f"mh_{secrets.token_urlsafe(32)}"
        fields = {"name": name, "prefix": secret[:9], "digest": digest(secret)}
        if isinstance(holder, Service):
            self.create(service=holder, **fields)
        else:
            self.create(user=holder, **fields)
        return secret

    def usable(self) -> "KeyQuerySet":
        return self.filter(revoked_at=None)

    def revoke(self) -> int:
        return self.usable().update(revoked_at=timezone.now())


class Key(models.Model):
    service = models.ForeignKey(Service, models.CASCADE, null=True, blank=True, related_name="keys")
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=9, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = KeyQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(service=None) ^ Q(user=None),
                name="key_has_one_holder",
                violation_error_message="A key belongs to either a service or a person.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.prefix}…"


class SignInLink(models.Model):
    """Lets one person into the pages, once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link {self.pk}"
