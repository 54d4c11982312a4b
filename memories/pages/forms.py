"""The forms in which a person chooses and words memories."""

import re
from datetime import date, datetime, time
from typing import Any, cast

from django import forms
from django.utils import timezone

from memories import limits
from memories.models import Memory, Namespace
from memories.pages.stale import Versioned
from policies.models import INSTRUCTION, Layer

PUBLIC_HELP = {
    "scope": "This limits only where it is recalled. Everyone can read it.",
    "local_only": "It is recalled only for the models that the admin trusts. Everyone can read it.",
}

TEAM_HELP = {name: text.replace("Everyone", "Every member") for name, text in PUBLIC_HELP.items()}
LIMITS_HELP = {Layer.PUBLIC.value: PUBLIC_HELP, Layer.TEAM.value: TEAM_HELP}


class Text(forms.CharField):
    widget = forms.Textarea({"rows": 3, "autofocus": True, "dir": "auto"})

    def __init__(self, max_length: int = limits.CONTENT_CHARS, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)
        # With this, a browser would cut a long paste short without a word.
        del self.widget.attrs["maxlength"]

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Tags(forms.CharField):
    """Reads "food, health" and "#food #health" alike."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return ", ".join(value)
        return value

    def clean(self, value: Any) -> list[str]:
        return re.split(r"[,;，、]|\s#", super().clean(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date", "max": f"{limits.YEARS[-1]}-12-31"}, "%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        if value and value.year not in limits.YEARS:
            raise forms.ValidationError(limits.BAD_YEAR)


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Any]:
        return [forms.UUIDField().clean(one) for one in value or []]


class IdsForm(forms.Form):
    ids = Ids(label="Memories", required=False)


class ChoicesForm(forms.Form):
    def offer(self, name: str, choices: dict[str, str]) -> None:
        """Sets a field's choices, and hides it if there is nothing to choose."""
        field = cast(forms.ChoiceField, self.fields[name])
        field.choices = list(choices.items())
        if list(choices) == [""]:
            field.widget = forms.HiddenInput()


class WordingForm(ChoicesForm):
    content = Text(label="Memory")
    title = forms.CharField(required=False, max_length=limits.TITLE_CHARS)
    kind = forms.ChoiceField()

    def __init__(self, namespace: Namespace, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        kinds = dict.fromkeys([*namespace.policy.in_force.allowed_kinds, self.initial.get("kind")])
        if not namespace.is_personal:
            kinds.pop(INSTRUCTION, None)
        self.offer("kind", {kind: kind.replace("_", " ").capitalize() for kind in kinds if kind})


class MemoryForm(Versioned, WordingForm):
    tags = Tags(required=False, widget=forms.TextInput({"placeholder": "food, travel"}))
    expires_at = Day(label="Holds until", required=False)
    scope = forms.ChoiceField(label="Recalled in", required=False)
    local_only = forms.BooleanField(
        label="Local models only",
        required=False,
        help_text="Only the models that your admin trusts will see it.",
    )
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, namespace: Namespace, data: Any = None, memory: Memory | None = None
    ) -> None:
        initial = {}
        auto_id = "%s-new"
        if memory:
            initial = {name: getattr(memory, name) for name in self.base_fields}
            if memory.expires_at:
                initial["expires_at"] = timezone.localdate(memory.expires_at)
            auto_id = f"%s-{memory.pk}"
        super().__init__(namespace, data, initial=initial, auto_id=auto_id)
        scopes = {"": "Every chat"}
        for scope in namespace.scopes.order_by("label"):
            scopes[scope.name] = scope.label or scope.name
        if memory:
            scopes.setdefault(memory.scope, memory.scope)
        self.offer("scope", scopes)
        for name, help_text in LIMITS_HELP.get(namespace.layer, {}).items():
            self.fields[name].help_text = help_text

    def clean_expires_at(self) -> datetime | None:
        day = self.cleaned_data["expires_at"]
        if not day:
            return None
        if day < timezone.localdate() and "expires_at" in self.changed_data:
            raise forms.ValidationError("Choose today or a later day.")
        return timezone.make_aware(datetime.combine(day, time(23, 59, 59)))

    def changes(self) -> dict[str, Any]:
        """Only what was touched. A form holds less than a memory: an expiry has a time of day."""
        return {name: self.cleaned_data[name] for name in self.changed_data if name != "version"}
