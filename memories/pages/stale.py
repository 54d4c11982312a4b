"""Keeps a form that was opened a while ago from undoing what has been changed since.

A browser sends every field back, touched or not. So the form carries a hidden note of what it
showed, and a field that comes back as it was shown takes the value that is saved now. Cleaning,
saving and redrawing the form then all see this person's changes on top of everyone else's.
"""

import hashlib
from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.functional import cached_property

SHOWN = "shown"


class UpToDateField(forms.BoundField):
    @property
    def data(self) -> Any:
        form = cast(KeepsOthersChanges, self.form)
        if self.name == SHOWN:
            return self.initial
        if not form.was_shown or self.name in form.taken_as_sent:
            return self.sent
        if self.has_many_choices:
            return self._merged_choices(form.was_shown)
        if form.is_untouched(self.name):
            return self.saved
        return self.sent

    @property
    def sent(self) -> Any:
        return super().data

    @property
    def saved(self) -> Any:
        """In the shape that the widget would send it in."""
        value = self.field.prepare_value(self.initial)
        if isinstance(self.field.widget, forms.MultiWidget):
            return self.field.widget.decompress(value)
        return value

    @property
    def has_many_choices(self) -> bool:
        return getattr(self.field.widget, "allow_multiple_selected", False)

    def marks(self) -> list[str]:
        """What stands for the saved value in the note. Each ticked choice has its own."""
        if self.has_many_choices:
            return [_mark(self.name, choice) for choice in self.saved or []]
        return [_mark(self.name, self.saved)]

    def _merged_choices(self, was_shown: set[str]) -> list[str]:
        """Those that are saved, less what this person unticked, plus what they ticked."""
        saved = [str(choice) for choice in self.saved or []]
        sent = self.sent or []
        were_ticked = {choice for choice in saved + sent if _mark(self.name, choice) in was_shown}
        unticked = were_ticked - set(sent)
        kept = [choice for choice in saved if choice not in unticked]
        ticked = [choice for choice in sent if choice not in were_ticked]
        return list(dict.fromkeys(kept + ticked))


class KeepsOthersChanges(forms.BaseForm):
    """For a form whose initial values are what is saved now. Its template draws `form.shown`.

    A request without the note counts as having changed every field.
    """

    bound_field_class = UpToDateField
    # Such as a version, which says when the form was opened.
    taken_as_sent: tuple[str, ...] = ()
    # By field, another that it can't be parted from: a key is meant for the URL that was beside it.
    changes_with: dict[str, str] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # No id, since a page may hold several of these forms.
        widget = forms.HiddenInput({"id": False})
        self.fields[SHOWN] = forms.CharField(required=False, initial=self._note, widget=widget)

    @cached_property
    def was_shown(self) -> set[str]:
        name = self.add_prefix(SHOWN)
        if isinstance(self.data, QueryDict):  # Several forms may be sent as one.
            return set(" ".join(self.data.getlist(name)).split())
        return set(self.data.get(name, "").split())

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if not self.is_untouched(name)]

    def is_untouched(self, name: str) -> bool:
        if name in self.changes_with and not self.is_untouched(self.changes_with[name]):
            return False
        field = cast(UpToDateField, self[name])
        return not field.has_many_choices and _mark(name, field.sent) in self.was_shown

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop(SHOWN, None)

    def _note(self) -> str:
        # It starts with a word, so that it is there even if nothing is ticked.
        marks = [SHOWN]
        for name, field in self.fields.items():
            if name != SHOWN and not field.disabled:
                marks += cast(UpToDateField, self[name]).marks()
        return " ".join(marks)


class Versioned(KeepsOthersChanges):
    """For a form with a hidden `version`, which the domain refuses once it is out of date."""

    taken_as_sent = ("version",)
    is_stale = False

    def catch_up(self, version: int) -> None:
        """After a refusal, the page shows what it has become. Saving again is then their choice."""
        self.is_stale = self.cleaned_data["version"] not in (None, version)
        data = cast(dict[str, Any], self.data).copy()
        data["version"] = version
        self.data = data


def _mark(name: str, value: Any) -> str:
    return hashlib.sha256(f"{name}={_as_text(value)}".encode()).hexdigest()[:16]


def _as_text(value: Any) -> str:
    """The same for a saved value and for what a browser sends back for it."""
    if value is None or value is False:
        return ""
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return str(value).replace("\r\n", "\n").strip()
