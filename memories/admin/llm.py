from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memories import limits
from memories.extraction.endpoints import parse_url
from memories.models import Endpoint, SiteSettings
from memories.pages.stale import KeepsOthersChanges

FIELDS = ("url", "model", "key", "remove_key")


class EndpointForm(KeepsOthersChanges, forms.ModelForm):
    """Adds an LLM's fields to the form of the site's settings, or of a service."""

    changes_with = {"url": "key"}

    url = forms.RegexField(
        r"^https?://[^\s/@]+(/\S*)?\Z",
        label="URL",
        strip=True,
        max_length=500,
        required=False,
        error_messages={
            "invalid": "The URL must start with http:// or https://, and hold no password or space."
        },
        widget=forms.TextInput({"class": "vURLField"}),
    )
    model = forms.CharField(
        max_length=limits.ID_CHARS, required=False, widget=forms.TextInput({"class": "vTextField"})
    )
    key = forms.RegexField(
        r"^[!-~]+\Z",
        strip=True,
        required=False,
        error_messages={"invalid": "A key has no spaces, and only ASCII characters."},
        widget=forms.PasswordInput({"class": "vTextField", "autocomplete": "new-password"}),
    )
    remove_key = forms.BooleanField(label="Remove the saved key", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.endpoint = self.find_endpoint()
        self.initial.update(url=self.endpoint.url, model=self.endpoint.model)
        saved = "No key is saved."
        if self.endpoint.encrypted_key:
            saved = "A key is saved. Blank keeps it."
        self.fields["key"].help_text = f"{saved} It is stored encrypted, and never shown again."

    def find_endpoint(self) -> Endpoint:
        return getattr(self.instance, "endpoint", None) or Endpoint(service=self.instance)

    def clean_url(self) -> str:
        url = str(self.cleaned_data["url"])
        if url and not parse_url(url):
            raise forms.ValidationError("The URL must be like http://localhost:11434/v1.")
        return url

    def clean(self) -> None:
        super().clean()
        url = self.cleaned_data.get("url")
        key = self.cleaned_data.get("key")
        if url == "" and (self.cleaned_data.get("model") or key):
            self.add_error("url", "Give the URL too, or leave the model and the key blank.")
        # Otherwise a changed URL would send the key to someone that it was not meant for.
        is_new_url = url and url != self.endpoint.url
        replaces_key = key or self.cleaned_data.get("remove_key")
        if is_new_url and self.endpoint.encrypted_key and not replaces_key:
            self.add_error("key", "Enter the key for the new URL, or remove the saved one.")

    def save_endpoint(self) -> None:
        data = self.cleaned_data
        if data["key"] or data["remove_key"]:
            self.endpoint.key = data["key"]
        self.endpoint.url = data["url"]
        self.endpoint.model = data["model"]
        if self.endpoint.url:
            self.endpoint.save()
        elif self.endpoint.pk:
            self.endpoint.delete()


class SiteSettingsForm(EndpointForm):
    def find_endpoint(self) -> Endpoint:
        return Endpoint.objects.filter(namespace=None, service=None).first() or Endpoint()

    def clean_model(self) -> str:
        if self.cleaned_data.get("url") and not self.cleaned_data["model"]:
            raise forms.ValidationError("Name the model to use at this URL.")
        return str(self.cleaned_data["model"])

    def clean_private_hosts(self) -> list[str]:
        hosts = [host.lower() for host in self.cleaned_data["private_hosts"]]
        if any("/" in host or " " in host for host in hosts):
            raise forms.ValidationError(
                "Give each as host or host:port, with commas between them and no http://."
            )
        return hosts


@admin.register(SiteSettings)
class SiteSettingsAdmin(admin.ModelAdmin):
    form = SiteSettingsForm
    fieldsets = (
        (
            "The site's LLM",
            {
                "fields": FIELDS,
                "description": (
                    "Any OpenAI-compatible endpoint, such as http://localhost:11434/v1. "
                    "Left blank, MEMORYHUB_LLM_URL counts, "
                    "or else a connected Open WebUI's own models."
                ),
            },
        ),
        (
            "What people may do",
            {
                "fields": ("people_choose_model", "private_hosts"),
                "description": "Separate hosts with commas.",
            },
        ),
        (
            "What an LLM sees",
            {
                "fields": ("trusted_models", "shown_memories", "shown_distance"),
                "description": "Separate models with commas.",
            },
        ),
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: SiteSettings | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:memories_sitesettings_change", SiteSettings.objects.get().pk)

    def save_model(self, request: HttpRequest, obj: SiteSettings, form: Any, change: bool) -> None:
        obj.save()
        form.save_endpoint()

    def response_post_save_change(self, request: HttpRequest, obj: SiteSettings) -> Any:
        return redirect("admin:index")
