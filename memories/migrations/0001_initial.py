import datetime
import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("policies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("content", models.TextField(max_length=10000)),
                ("title", models.CharField(blank=True, max_length=200)),
                ("kind", models.CharField(max_length=20)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=50), blank=True, default=list, size=None
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("pending", "Pending"),
                            ("draft", "Draft"),
                            ("rejected", "Rejected"),
                            ("replaced", "Replaced"),
                            ("merged", "Merged"),
                            ("expired", "Expired"),
                            ("trashed", "Trashed"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("pinned", models.BooleanField(default=False, help_text="Always recalled.")),
                (
                    "scope",
                    models.CharField(blank=True, help_text="Recalled only there. Blank: anywhere.", max_length=255),
                ),
                (
                    "local_only",
                    models.BooleanField(default=False, help_text="Reaches only the models that the admin trusts."),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="said at")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("hand_edited", models.BooleanField(default=False, editable=False)),
                (
                    "reason",
                    models.TextField(blank=True, help_text="Why it was kept, or why a moderator turned it down."),
                ),
                ("fingerprint", models.CharField(editable=False, max_length=32)),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), editable=False, size=None
                    ),
                ),
                ("embedding", pgvector.django.halfvec.HalfVectorField(editable=False)),
                (
                    "embedder",
                    models.CharField(
                        editable=False, help_text="Identifies the model behind the embedding.", max_length=16
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        help_text="Who suggested a public memory.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="parts",
                        to="memories.memory",
                    ),
                ),
                (
                    "suggested_from",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="suggestions",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
                "permissions": [("moderate", "Can moderate the public layer")],
            },
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memories.memory",
                    ),
                ),
                ("recalled_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=30)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit trail",
                "ordering": ["-created_at", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="Namespace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("layer", models.CharField(choices=[("personal", "Personal"), ("public", "Public")], max_length=10)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("erasures", models.PositiveIntegerField(default=0, editable=False)),
                ("capture", models.BooleanField(default=True, help_text="Learn from my chats.")),
                ("recall", models.BooleanField(default=True, help_text="Use memories in my chats.")),
                (
                    "ask_first",
                    models.BooleanField(default=False, help_text="Ask me before keeping anything from a chat."),
                ),
                (
                    "always_share",
                    models.BooleanField(default=False, help_text="Send public candidates to the moderators at once."),
                ),
                (
                    "forget_with_chat",
                    models.BooleanField(
                        default=False, help_text="When I delete a chat, forget what came only from it."
                    ),
                ),
                (
                    "context_messages",
                    models.PositiveSmallIntegerField(
                        default=4,
                        help_text="How many earlier messages are read to understand my latest one.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "owner",
                    models.OneToOneField(
                        blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="namespaces",
                        to="policies.policyprofile",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="namespace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memories",
                to="memories.namespace",
            ),
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("related", "Related"), ("replaces", "Replaces"), ("conflicts", "Conflicts")],
                        default="related",
                        max_length=10,
                    ),
                ),
                ("automatic", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "origin",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links_out",
                        to="memories.memory",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links_in", to="memories.memory"
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="memories.namespace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("layer", models.CharField(choices=[("personal", "Personal"), ("public", "Public")], max_length=10)),
                ("name", models.CharField(max_length=255)),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("export", "a MemoryHub export"),
                            ("chats", "Open WebUI chats"),
                            ("json", "a JSON list of memories"),
                            ("csv", "a spreadsheet"),
                            ("text", "text with one memory a line"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("preview", "Preview"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("undone", "Undone"),
                        ],
                        default="preview",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0, help_text="At the current batch.")),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="memories.namespace"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="ForgottenChat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("chat_id", models.CharField(max_length=255)),
                ("at", models.DateTimeField()),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memories.namespace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="For example http://localhost:11434/v1",
                        max_length=500,
                        verbose_name="URL",
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=255)),
                ("encrypted_key", models.TextField(blank=True, editable=False)),
                (
                    "service",
                    models.OneToOneField(
                        blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to="accounts.service"
                    ),
                ),
                (
                    "namespace",
                    models.OneToOneField(
                        blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to="memories.namespace"
                    ),
                ),
            ],
            options={
                "verbose_name": "LLM endpoint",
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("action", models.CharField(max_length=30)),
                ("content", models.TextField()),
                ("title", models.CharField(blank=True, max_length=200)),
                ("kind", models.CharField(max_length=20)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=50), blank=True, default=list, size=None
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("pending", "Pending"),
                            ("draft", "Draft"),
                            ("rejected", "Rejected"),
                            ("replaced", "Replaced"),
                            ("merged", "Merged"),
                            ("expired", "Expired"),
                            ("trashed", "Trashed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "ordering": ["-version"],
            },
        ),
        migrations.CreateModel(
            name="Scope",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("label", models.CharField(blank=True, max_length=255)),
                ("apart", models.BooleanField(default=False, help_text="What is learnt here is recalled only here.")),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scopes",
                        to="memories.namespace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SiteSettings",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                (
                    "people_choose_model",
                    models.BooleanField(
                        default=False,
                        help_text="People may pick another model on the site's LLM, paid for by the site's key.",
                    ),
                ),
                (
                    "private_hosts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=255),
                        blank=True,
                        default=list,
                        help_text="Hosts in private networks that a person's own LLM may be on, as host or host:port.",
                        size=None,
                    ),
                ),
                (
                    "trusted_models",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=255),
                        blank=True,
                        default=list,
                        help_text="The models that may see local-only memories.",
                        size=None,
                    ),
                ),
                (
                    "shown_memories",
                    models.PositiveSmallIntegerField(
                        default=5, help_text="How many similar memories the LLM sees, so that it can update them."
                    ),
                ),
                (
                    "shown_distance",
                    models.FloatField(default=0.75, help_text="The cosine distance within which they must lie."),
                ),
            ],
            options={
                "verbose_name_plural": "site settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_site"),
                    models.CheckConstraint(
                        condition=models.Q(("shown_distance__range", (0, 2)), ("shown_memories__lte", 50)),
                        name="shown_memories_in_range",
                        violation_error_message="Show at most 50 memories, within a distance between 0 and 2.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("external_id", models.CharField(max_length=255)),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("api", "API"),
                            ("page", "Page"),
                            ("import", "Import"),
                            ("agent", "Agent"),
                        ],
                        default="chat",
                        max_length=10,
                    ),
                ),
                ("chat_id", models.CharField(blank=True, max_length=255)),
                ("scope", models.CharField(blank=True, max_length=255)),
                ("model", models.CharField(blank=True, max_length=255)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("utc_offset", models.DurationField(default=datetime.timedelta)),
                ("messages", models.JSONField(blank=True, default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("forgotten", "Forgotten"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("results", models.JSONField(blank=True, default=list)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "imported_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sources",
                        to="memories.import",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="memories.namespace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("unsure", "Keep this?"),
                            ("conflict", "Which is true now?"),
                            ("duplicate", "Looks like the same thing"),
                            ("share", "Share this with everyone?"),
                            ("retire", "Has this ended?"),
                            ("stale", "Is this still true?"),
                            ("report", "Reported"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "note",
                    models.TextField(
                        blank=True, help_text="A reporter's reason, or the words that prompted the question."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="memories.memory"
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="memories.namespace"
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        blank=True,
                        help_text="The older one of a pair.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "reporter",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="memories.source",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("api", "API"),
                            ("page", "Page"),
                            ("import", "Import"),
                            ("agent", "Agent"),
                        ],
                        max_length=10,
                    ),
                ),
                ("quote", models.TextField(blank=True)),
                ("at", models.DateTimeField()),
                (
                    "inherited",
                    models.BooleanField(default=False, help_text="Copied from a memory that was merged into this one."),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="memories.memory"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="memories.source",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "evidence",
                "ordering": ["at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("stored", "Stored"),
                            ("duplicate", "Duplicate"),
                            ("replaced", "Replaced"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("skipped", "Skipped"),
                            ("retired", "Retired"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField()),
                (
                    "scores",
                    models.JSONField(
                        default=dict, help_text="The fields of `policies.rules.Scores`, if it got that far."
                    ),
                ),
                ("candidate", models.JSONField(default=dict, help_text="Its words, if it was skipped.")),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="memories.memory",
                    ),
                ),
                (
                    "nearest",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="memories.namespace",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="memories.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.CharField(help_text='Where it is in the file, such as "Line 3".', max_length=30)),
                ("key", models.CharField(blank=True, help_text="Its fingerprint, or its chat's id.", max_length=255)),
                ("data", models.JSONField(blank=True, default=dict)),
                (
                    "ties",
                    models.JSONField(blank=True, default=dict, help_text="Its id and links, in a MemoryHub export."),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("stored", "Stored"),
                            ("duplicate", "Duplicate"),
                            ("replaced", "Replaced"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("skipped", "Skipped"),
                            ("retired", "Retired"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="memories.import"
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="import_rows",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "indexes": [
                    models.Index(condition=models.Q(("outcome", "")), fields=["job", "id"], name="import_row_waiting"),
                    models.Index(fields=["key"], name="import_row_key"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("outcome", ""), ("data", {}), _connector="OR"),
                        name="judged_row_holds_no_text",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.UniqueConstraint(
                condition=models.Q(("layer", "public")), fields=("layer",), name="one_public_namespace"
            ),
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("layer", "public"), ("owner", None)),
                    models.Q(("layer", "personal"), ("owner__isnull", False)),
                    _connector="OR",
                ),
                name="only_personal_namespaces_have_an_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["namespace", "status", "-at"], name="memory_listing"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(condition=models.Q(("pinned", True)), fields=["namespace"], name="memory_pinned"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)), fields=["expires_at"], name="memory_expiry"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(condition=models.Q(("status", "trashed")), fields=["updated_at"], name="memory_trash"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["embedder"], name="memory_embedder"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=django.contrib.postgres.indexes.GinIndex(fastupdate=False, fields=["terms"], name="memory_terms"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("active", "paused", "pending", "draft"))),
                fields=("fingerprint", "namespace", "scope"),
                name="one_live_statement",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("id", "namespace"), name="memory_as_link_end"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(("content", ""), _negated=True), name="memory_has_content"
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "status__in",
                        [
                            "active",
                            "paused",
                            "pending",
                            "draft",
                            "rejected",
                            "replaced",
                            "merged",
                            "expired",
                            "trashed",
                        ],
                    )
                ),
                name="memory_status_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("origin", "target", "kind"), name="one_link_of_a_kind"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.CheckConstraint(
                condition=models.Q(("origin", models.F("target")), _negated=True), name="no_link_to_itself"
            ),
        ),
        migrations.AddConstraint(
            model_name="forgottenchat",
            constraint=models.UniqueConstraint(fields=("namespace", "chat_id"), name="one_tombstone_per_chat"),
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.UniqueConstraint(
                fields=("namespace", "service"), name="one_site_endpoint", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.CheckConstraint(
                condition=models.Q(("namespace", None), ("service", None), _connector="OR"),
                name="endpoint_has_one_holder",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("memory", "version"), name="one_revision_per_version"),
        ),
        migrations.AddConstraint(
            model_name="scope",
            constraint=models.UniqueConstraint(fields=("namespace", "name"), name="one_scope_per_name"),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(
                condition=models.Q(("status__in", ("queued", "running", "failed"))),
                fields=["namespace", "at"],
                name="source_unfinished",
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["namespace", "chat_id"], name="source_chat"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("namespace", "external_id"), name="one_source_per_id"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ("queued", "running", "failed")), ("messages", []), _connector="OR"),
                name="finished_holds_no_text",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["namespace", "-created_at"], name="decision_listing"),
        ),
        # Django has no composite foreign keys. These keep a link from ever joining two people's memories.
        *(
            migrations.RunSQL(
                f"ALTER TABLE memories_link ADD CONSTRAINT link_{end}_in_namespace "
                f"FOREIGN KEY ({end}_id, namespace_id) REFERENCES memories_memory (id, namespace_id) "
                "DEFERRABLE INITIALLY DEFERRED",
                f"ALTER TABLE memories_link DROP CONSTRAINT link_{end}_in_namespace",
            )
            for end in ("origin", "target")
        ),
    ]
