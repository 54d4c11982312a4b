import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PolicyProfile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("layer", models.CharField(choices=[("personal", "Personal"), ("public", "Public")], max_length=10)),
                (
                    "is_default",
                    models.BooleanField(
                        default=False, help_text="New namespaces of this layer start with it.", verbose_name="default"
                    ),
                ),
                ("tunable", models.BooleanField(default=True, help_text="People may tune their own copy.")),
                (
                    "allowed_kinds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            max_length=20,
                            validators=[
                                django.core.validators.RegexValidator(
                                    "^[a-z0-9_]+\\Z", "A kind is made of a-z, 0-9 and underscores."
                                )
                            ],
                        ),
                        help_text="Other kinds are turned away.",
                        size=None,
                        verbose_name="kinds to keep",
                    ),
                ),
                (
                    "dedup_threshold",
                    models.FloatField(
                        help_text="Two memories this alike are one, unless their meaning, a number or a name differs. Higher keeps more.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="likeness of a duplicate",
                    ),
                ),
                (
                    "rewording_min",
                    models.FloatField(
                        help_text="How sure MemoryHub must be that different words say the same thing. Below 0.5 counts as 0.5.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="certainty of a rewording",
                    ),
                ),
                (
                    "novelty_min",
                    models.FloatField(
                        help_text="Something from a chat that adds less, and corrects nothing, is skipped. Higher keeps less.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="least novelty",
                    ),
                ),
                (
                    "link_threshold",
                    models.FloatField(
                        help_text="Memories at least this alike are linked. Higher links fewer.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="likeness for a link",
                    ),
                ),
                (
                    "max_links",
                    models.PositiveSmallIntegerField(
                        help_text="The most links that a new memory gets automatically.",
                        validators=[django.core.validators.MaxValueValidator(10)],
                        verbose_name="most links",
                    ),
                ),
                (
                    "tag_jaccard_cap",
                    models.FloatField(
                        help_text="No link is made when tags overlap this much: it would add nothing.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="most tag overlap",
                    ),
                ),
                (
                    "recall_k",
                    models.PositiveSmallIntegerField(
                        help_text="The most that are recalled for one message. Pinned ones come on top.",
                        validators=[django.core.validators.MaxValueValidator(50)],
                        verbose_name="memories per message",
                    ),
                ),
                (
                    "recall_floor",
                    models.FloatField(
                        help_text="A memory that matches a message less well than this is left out. Higher recalls less.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="least relevance",
                    ),
                ),
                (
                    "copy_of",
                    models.ForeignKey(
                        blank=True,
                        help_text="Set on a person's own copy.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="copies",
                        to="policies.policyprofile",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PolicyChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=30)),
                ("before", models.JSONField(default=dict, help_text="The fields that changed, as they were.")),
                ("after", models.JSONField(default=dict, help_text="The same fields, as they became.")),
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
                    "profile",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="policies.policyprofile"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_default", True)), fields=("layer",), name="one_default_per_layer"
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.UniqueConstraint(
                condition=models.Q(("copy_of", None)),
                fields=("name",),
                name="shared_profiles_differ_in_name",
                violation_error_message="Another profile has this name.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("layer__in", ["personal", "public"])), name="profile_layer_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("dedup_threshold__range", (0, 1))),
                name="dedup_threshold_in_range",
                violation_error_message="dedup_threshold must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("rewording_min__range", (0, 1))),
                name="rewording_min_in_range",
                violation_error_message="rewording_min must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("novelty_min__range", (0, 1))),
                name="novelty_min_in_range",
                violation_error_message="novelty_min must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("link_threshold__range", (0, 1))),
                name="link_threshold_in_range",
                violation_error_message="link_threshold must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("tag_jaccard_cap__range", (0, 1))),
                name="tag_jaccard_cap_in_range",
                violation_error_message="tag_jaccard_cap must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("recall_floor__range", (0, 1))),
                name="recall_floor_in_range",
                violation_error_message="recall_floor must be between 0 and 1.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("max_links__range", (0, 10))),
                name="max_links_in_range",
                violation_error_message="max_links must be between 0 and 10.",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("recall_k__range", (0, 50))),
                name="recall_k_in_range",
                violation_error_message="recall_k must be between 0 and 50.",
            ),
        ),
    ]
