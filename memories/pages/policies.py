from copy import copy
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories.curate import tuning
from memories.curate.preview import preview
from memories.pages.base import Page
from memories.pages.histogram import Chart
from memories.pages.refusals import refusals_on
from memories.templatetags.pages import spaced
from policies.models import KINDS, MAXIMA, SHARES, TUNED, Layer, PolicyProfile

CHANGES = 10
NAMESPACES = 10


class TuningForm(forms.ModelForm):
    allowed_kinds = forms.MultipleChoiceField(
        label="Kinds to keep",
        widget=forms.CheckboxSelectMultiple,
        help_text="Other kinds are turned away.",
        error_messages={"required": "Keep at least one kind."},
    )

    class Meta:
        model = PolicyProfile
        fields = ("name", "tunable", *TUNED)
        labels = {"tunable": "People may tune their own copy"}
        help_texts = {"tunable": "While this is off, their copies rest and this profile counts."}

    def __init__(self, profile: PolicyProfile, data: Any = None, *, shared: bool) -> None:
        super().__init__(data, instance=copy(profile))
        kinds = dict.fromkeys([*KINDS[profile.layer], *profile.in_force.allowed_kinds])
        self.fields["allowed_kinds"].choices = [(kind, spaced(kind)) for kind in kinds]  # type: ignore[attr-defined]
        for name, maximum in MAXIMA.items():
            self.fields[name].widget.attrs |= {"min": 0, "max": maximum, "step": 0.01 if name in SHARES else 1}
        if not shared:
            del self.fields["name"]
        if not shared or profile.layer == Layer.PUBLIC:
            del self.fields["tunable"]


class NewProfileForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    layer = forms.ChoiceField(choices=Layer, help_text="The profile starts with this layer's defaults.")


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=255, label="Name")


class AssignForm(forms.Form):
    namespace_id = forms.IntegerField(label="Namespace")


class PolicyPage(Page):
    def show(self, template: str, context: dict[str, Any] | None = None, *, partial: str = "") -> HttpResponse:
        profiles = tuning.shared(self.caller) if self.caller.is_admin else []
        return super().show(template, {"profiles": profiles} | (context or {}), partial=partial)


class Policy(PolicyPage):
    """Without `profile_id`, the person's own layer."""

    def get(self, request: HttpRequest, profile_id: int | None = None, form: TuningForm | None = None) -> HttpResponse:
        profile = tuning.profile(self.caller, profile_id)
        context: dict[str, Any] = {
            "profile": profile,
            "profile_id": profile_id,
            "form": form or TuningForm(profile, shared=bool(profile_id)),
            "changes": self.paged(tuning.history(self.caller, profile_id), CHANGES),
        }
        if not (form and form.errors):
            effect = preview(self.caller, profile_id, **(form.cleaned_data if form else {}))
            context |= {"preview": effect, "charts": [Chart(histogram) for histogram in effect.histograms]}
        if profile_id:
            q = self.valid(SearchForm(request.GET)).cleaned_data["q"]
            found = tuning.namespaces(self.caller, q).filter(layer=profile.layer)
            context |= {"q": q, "namespaces": found[:NAMESPACES], "namespace_count": found.count()}
        return self.show("policies/policy.html", context, partial="policies/preview.html")

    def post(self, request: HttpRequest, profile_id: int | None = None) -> HttpResponse:
        form = TuningForm(tuning.profile(self.caller, profile_id), request.POST, shared=bool(profile_id))
        if form.is_valid():
            with refusals_on(form):
                tuning.proposed(form.instance)
                if "preview" not in request.POST:
                    tuning.change(self.caller, profile_id, **form.cleaned_data)
                    return self.done("Saved. It applies from now on.", to=request.path)
        return self.get(request, profile_id, form)


class NewProfile(PolicyPage):
    def get(self, request: HttpRequest, form: NewProfileForm | None = None) -> HttpResponse:
        self.caller.require_admin()
        return self.show("policies/new.html", {"form": form or NewProfileForm()})

    def post(self, request: HttpRequest) -> HttpResponse:
        if (form := NewProfileForm(request.POST)).is_valid():
            with refusals_on(form):
                created = tuning.create(self.caller, **form.cleaned_data)
                return self.done("Created. Tune it, then assign it.", to=reverse("policy", args=[created.pk]))
        return self.get(request, form)


class Reset(Page):
    def post(self, request: HttpRequest, profile_id: int | None) -> HttpResponse:
        tuning.reset(self.caller, profile_id)
        return self.done("Reset to the defaults." if profile_id else "Your layer follows the shared profile again.")


class Undo(Page):
    def post(self, request: HttpRequest, profile_id: int | None, change_id: int) -> HttpResponse:
        tuning.undo(self.caller, profile_id, change_id)
        return self.done("The earlier values are back.")


class Assign(Page):
    def post(self, request: HttpRequest, profile_id: int | None) -> HttpResponse:
        self.caller.require_admin()
        namespace = tuning.assign(self.caller, profile_id, **self.valid(AssignForm(request.POST)).cleaned_data)
        return self.done(f"{namespace} now follows “{namespace.policy}”.")


class Delete(Page):
    def post(self, request: HttpRequest, profile_id: int | None) -> HttpResponse:
        tuning.delete(self.caller, profile_id)
        return self.done("The profile is deleted.", to=reverse("policies"))
