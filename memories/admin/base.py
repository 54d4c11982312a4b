"""What the admin's pages share."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.text import get_text_list

from memories.access import Caller
from memories.errors import RefusedError
from memories.pages.stale import KeepsOthersChanges

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

NAMED = 3


def caller(request: HttpRequest) -> Caller:
    return Caller(cast("User", request.user), in_admin=True)


def names_of(names: Sequence[object], plural: str) -> str:
    """For a message, which has room for only a few."""
    if len(names) > NAMED:
        return f"{len(names):,} {plural}"
    return get_text_list([f"“{name}”" for name in names], "and")


def by_state(unset: str, since: str) -> type[admin.FieldListFilter]:
    """A filter on a date such as `closed_at`, whose choices Django calls Empty and Not empty."""

    class StateFilter(admin.EmptyFieldListFilter):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self.title = "state"

        def choices(self, changelist: Any) -> Iterator[Any]:
            for choice in super().choices(changelist):
                display = choice["display"].replace("Not empty", since).replace("Empty", unset)
                yield {**choice, "display": display}

    return StateFilter


class CarefulAdmin(admin.ModelAdmin):
    """Its change form saves only what this person changed, however long it has been open."""

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if not obj or issubclass(form, KeepsOthersChanges):
            return form
        return type(form.__name__, (KeepsOthersChanges, form), {})


class DomainAdmin(CarefulAdmin):
    """Shows what the domain refuses as a message or a form's error."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        try:
            return super().changelist_view(request, extra_context)
        except RefusedError as error:
            return self._go_back(request, error)

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        try:
            return super().delete_view(request, object_id, extra_context)
        except RefusedError as error:
            return self._go_back(request, error)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except RefusedError as error:
            # The save has been rolled back. A second pass shows the form with what was typed.
            request.refusal = str(error)  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        refusal = getattr(request, "refusal", "")
        if not refusal:
            return form

        def clean(bound: forms.ModelForm) -> None:
            bound.add_error(None, refusal)

        return type(form.__name__, (form,), {"clean": clean})

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.POST.get("action") != "delete_selected":
            return super().response_action(request, *args, **kwargs)
        # Django logs a deletion before it is made, and the domain may yet refuse it.
        with transaction.atomic():
            return super().response_action(request, *args, **kwargs)

    def ask(
        self,
        request: HttpRequest,
        title: str,
        items: Iterable[str],
        form: forms.Form,
        selected: QuerySet[Any] | None = None,
    ) -> HttpResponse:
        """An action's second step. Its form posts the same selection back, with `confirmed`."""
        kept = [("shown", _digest(selected))]
        for name in ("action", "select_across"):
            kept += [(name, value) for value in request.POST.getlist(name)[:1]]
        kept += [(ACTION_CHECKBOX_NAME, pk) for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)]
        context = {"title": title, "opts": self.opts, "items": items, "form": form, "kept": kept}
        context = self.admin_site.each_context(request) | context
        return TemplateResponse(request, "admin/ask.html", context)

    def _go_back(self, request: HttpRequest, error: RefusedError) -> HttpResponse:
        messages.error(request, str(error))
        return HttpResponseRedirect(request.get_full_path())


def answers(request: HttpRequest, selected: QuerySet[Any] | None = None) -> Any:
    """The data for the form of `DomainAdmin.ask`, once it has been shown with these very rows."""
    if "confirmed" not in request.POST:
        return None
    # "Select all" is worked out again for each request.
    if "shown" in request.POST and request.POST["shown"] != _digest(selected):
        messages.warning(request, "The selection has changed, so nothing was done. Look again.")
        return None
    return request.POST


def _digest(selected: QuerySet[Any] | None) -> str:
    if selected is None:
        return ""
    ids = sorted(str(pk) for pk in selected.values_list("pk", flat=True))
    return hashlib.sha256(" ".join(ids).encode()).hexdigest()
