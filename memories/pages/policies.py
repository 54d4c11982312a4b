from copy import copy
from functools import cached_property
from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories.curate import tuning
from memories.curate.preview import preview
from memories.models import Namespace
from memories.pages.base import Page
from memories.pages.histogram import Chart
from memories.pages.refusals import refusals_on
from memories.pages.shared import LayerPage
from memories.pages.stale import KeepsOthersChanges
from memories.pages.telling import posting, quoted
from memories.templatetags.pages import spaced
from policies.models import (
    INSTRUCTION,
    KINDS,
    MAXIMA,
    SHARES,
    TUNED,
    Layer,
    PolicyChange,
    PolicyProfile,
)

CHANGES = 10
NAMESPACES = 10


class TuningForm(KeepsOthersChanges, forms.ModelForm):
    allowed_kinds = forms.MultipleChoiceField(
        label="Kinds to keep",
        widget=forms.CheckboxSelectMultiple,
        help_text="Other kinds are turned away.",
        error_messages={"required": "Keep at least one kind."},
    )

    class Meta:
        model = PolicyProfile
        fields = ("name", "tunable", *TUNED)
        labels = {"tunable": "People and teams may tune their own copy"}
        help_texts = {"tunable": "While this is off, their copies rest and this profile counts."}

    def __init__(self, profile: PolicyProfile, data: Any = None, *, shared: bool) -> None:
        super().__init__(data, instance=copy(profile))
        kinds = dict.fromkeys([*KINDS[profile.layer], *profile.in_force.allowed_kinds])
        kinds_field = cast(forms.MultipleChoiceField, self.fields["allowed_kinds"])
        kinds_field.choices = [(kind, spaced(kind)) for kind in kinds]
        for name, maximum in MAXIMA.items():
            self.fields[name].widget.attrs |= {"min": 0, "max": maximum, "step": 1}
            if name in SHARES:
                self.fields[name].widget.attrs["step"] = 0.01
        if not shared:
            del self.fields["name"]
        if not shared or profile.layer == Layer.PUBLIC:
            del self.fields["tunable"]

    def clean_allowed_kinds(self) -> list[str]:
        """Release 1's form has neither the note nor a box for instructions, so it unticked none."""
        kinds: list[str] = self.cleaned_data["allowed_kinds"]
        if not self.was_shown and INSTRUCTION in self.initial["allowed_kinds"]:
            return list(dict.fromkeys([*kinds, INSTRUCTION]))
        return kinds


class NewProfileForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    layer = forms.ChoiceField(
        choices=Layer, help_text="The profile starts with this layer's defaults."
    )


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=255, label="Name")


class AssignForm(forms.Form):
    namespace_id = forms.IntegerField(label="Namespace")


class PolicyPage(LayerPage):
    @cached_property
    def layer(self) -> Namespace:
        """Whose policy it is, unless the path names a shared profile."""
        if "team_id" in self.kwargs:
            return super().layer
        return self.caller.personal

    def show(
        self, template: str, context: dict[str, Any] | None = None, *, partial: str = ""
    ) -> HttpResponse:
        frame: dict[str, Any] = {"profiles": []}
        if self.caller.is_admin:
            frame["profiles"] = tuning.shared(self.caller)
        return super().show(template, frame | (context or {}), partial=partial)

    def name_of(self, profile: PolicyProfile) -> str:
        if self.kwargs.get("profile_id"):
            return f"the profile {quoted(profile)}"
        if self.layer.is_team:
            return f"the policy of {self.layer}"
        return "your policy"

    def latest_change(self, profile_id: int | None) -> PolicyChange | None:
        return tuning.history(self.caller, profile_id, self.layer.key).first()

    def undo_since(self, before: PolicyChange | None, profile_id: int | None) -> str:
        """Of the change that has been made since `before`, if there is one."""
        change = self.latest_change(profile_id)
        if not change or change == before:
            return ""
        if self.layer.is_team:
            return reverse("team-policy-undo", args=[self.layer.pk, change.pk])
        return reverse("policy-undo", args=[profile_id, change.pk])


class Policy(PolicyPage):
    """Without `profile_id`, the person's own layer or their team's."""

    def get(
        self, request: HttpRequest, profile_id: int | None = None, form: TuningForm | None = None
    ) -> HttpResponse:
        profile = tuning.profile(self.caller, profile_id, self.layer.key)
        context: dict[str, Any] = {
            "profile": profile,
            "profile_id": profile_id,
            "form": form or TuningForm(profile, shared=bool(profile_id)),
            "changes": self.paged(tuning.history(self.caller, profile_id, self.layer.key), CHANGES),
        }
        if not form:
            context |= self._effect(profile_id, {})
        elif not form.errors:
            context |= self._effect(profile_id, form.cleaned_data)
        if profile_id:
            context |= self._namespaces(profile.layer)
        return self.show("policies/policy.html", context, partial="policies/preview.html")

    def post(self, request: HttpRequest, profile_id: int | None = None) -> HttpResponse:
        profile = tuning.profile(self.caller, profile_id, self.layer.key)
        form = TuningForm(profile, request.POST, shared=bool(profile_id))
        if form.is_valid():
            with refusals_on(form):
                tuning.proposed(form.instance)
                if "preview" not in request.POST:
                    before = self.latest_change(profile_id)
                    saved = tuning.change(
                        self.caller, profile_id, layer=self.layer.key, **form.cleaned_data
                    )
                    message = f"Saved {self.name_of(saved)}. It applies from now on."
                    undo = self.undo_since(before, profile_id)
                    return self.done(message, to=request.path, undo=undo)
        return self.get(request, profile_id, form)

    def _effect(self, profile_id: int | None, values: dict[str, Any]) -> dict[str, Any]:
        effect = preview(self.caller, profile_id, layer=self.layer.key, **values)
        charts = [Chart(histogram) for histogram in effect.histograms]
        return {"preview": effect, "charts": charts}

    def _namespaces(self, layer: str) -> dict[str, Any]:
        """Those that a profile of this layer could be assigned to."""
        q = self.valid(SearchForm(self.request.GET)).cleaned_data["q"]
        found = tuning.namespaces(self.caller, q).filter(layer=layer)
        return {"q": q, "namespaces": found[:NAMESPACES], "namespace_count": found.count()}


class NewProfile(PolicyPage):
    def get(self, request: HttpRequest, form: NewProfileForm | None = None) -> HttpResponse:
        self.caller.require_admin()
        return self.show("policies/new.html", {"form": form or NewProfileForm()})

    def post(self, request: HttpRequest) -> HttpResponse:
        form = NewProfileForm(request.POST)
        if form.is_valid():
            with refusals_on(form):
                created = tuning.create(self.caller, **form.cleaned_data)
                page = reverse("policy", args=[created.pk])
                return self.done(f"Created {quoted(created)}. Tune it, then assign it.", to=page)
        return self.get(request, form)


class Reset(PolicyPage):
    def post(self, request: HttpRequest, profile_id: int | None = None) -> HttpResponse:
        before = self.latest_change(profile_id)
        profile = tuning.reset(self.caller, profile_id, self.layer.key)
        if profile_id:
            undo = self.undo_since(before, profile_id)
            return self.done(f"Reset {self.name_of(profile)} to the defaults.", undo=undo)
        whose = "Your layer"
        if self.layer.is_team:
            whose = str(self.layer)
        return self.done(f"{whose} follows the shared profile {quoted(profile)} again.")


class Undo(PolicyPage):
    def post(self, request: HttpRequest, profile_id: int | None, change_id: int) -> HttpResponse:
        before = self.latest_change(profile_id)
        name = self.name_of(tuning.undo(self.caller, profile_id, change_id, self.layer.key))
        undo = self.undo_since(before, profile_id)
        if not undo:
            return self.done(f"Nothing changed: {name} already has the earlier values.")
        return self.done(f"The earlier values are back in {name}.", undo=undo)


class Assign(Page):
    def post(self, request: HttpRequest, profile_id: int | None) -> HttpResponse:
        self.caller.require_admin()
        namespace_id = self.valid(AssignForm(request.POST)).cleaned_data["namespace_id"]
        # An own copy is dropped, so only a shared profile can be gone back to.
        before = tuning.shared(self.caller).filter(namespaces=namespace_id).first()
        namespace = tuning.assign(self.caller, profile_id, namespace_id)
        undo = ""
        if before and before != namespace.policy:
            undo = posting(reverse("policy-assign", args=[before.pk]), namespace_id=namespace_id)
        return self.done(f"{namespace} now follows “{namespace.policy}”.", undo=undo)


class Delete(Page):
    def post(self, request: HttpRequest, profile_id: int | None) -> HttpResponse:
        name = quoted(tuning.profile(self.caller, profile_id))
        tuning.delete(self.caller, profile_id)
        return self.done(f"The profile {name} is deleted.", to=reverse("policies"))
