import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("policies", "0003_fill_the_budget"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="policyprofile",
            name="profile_layer_is_known",
        ),
        migrations.AlterField(
            model_name="policyprofile",
            name="copy_of",
            field=models.ForeignKey(
                blank=True,
                help_text="Set on a person's or a team's own copy.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="copies",
                to="policies.policyprofile",
            ),
        ),
        migrations.AlterField(
            model_name="policyprofile",
            name="layer",
            field=models.CharField(
                choices=[("personal", "Personal"), ("public", "Public"), ("team", "Team")],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="policyprofile",
            constraint=models.CheckConstraint(
                condition=models.Q(("layer__in", ["personal", "public", "team"])),
                name="profile_layer_is_known",
            ),
        ),
    ]
