"""Signing in, and a person's password and keys."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from memories.errors import ConflictError, NotFoundError
from memories.pages import submissions
from memories.pages.base import Page
from memories.pages.telling import quoted
from memoryhub.accounts import keys, links
from memoryhub.accounts.models import Key, digest

OPENED_BY = "sign_in_link"


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "The username or the password is wrong."
    }


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        if settings.OIDC_ISSUER:
            context["provider"] = settings.OIDC_NAME
            # It would draw the keyboard past the button that most people need.
            context["form"].fields["username"].widget.attrs.pop("autofocus")
        return context


@never_cache
@require_http_methods(["GET", "POST"])
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    person = links.holder(token)
    is_someone_else = request.user.is_authenticated and request.user != person
    # Otherwise any site could move a visitor into an account of its own, unnoticed.
    if person and request.method == "GET" and is_someone_else:
        return render(request, "accounts/link.html", {"person": person})
    if person and links.use_up(token):
        login(request, person, links.BACKEND)
        request.session[OPENED_BY] = digest(token)
    elif not request.user.is_authenticated:
        return render(request, "accounts/link.html", status=410)
    elif request.session.get(OPENED_BY) != digest(token):
        # It may have been meant for another account.
        messages.info(request, f"That link is used up. You are still signed in as {request.user}.")
    wanted = request.GET.get("next", "")
    if url_has_allowed_host_and_scheme(wanted, None):
        return HttpResponseRedirect(wanted)
    return HttpResponseRedirect("/")


class PasswordPage(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.post(request)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = PasswordChangeForm(self.person, request.POST or None)
        form.fields["new_password1"].help_text = "At least 8 characters, and not a common one."
        if not form.is_valid():
            return self.show("accounts/password.html", {"form": form})
        update_session_auth_hash(request, form.save())
        return self.done("Your password is changed.", to="/settings")


class KeyForm(forms.ModelForm):
    class Meta:
        model = Key
        fields = ("name",)


class NewKey(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        form = self.valid(KeyForm(request.POST))
        secret = keys.issue(self.caller, form.cleaned_data["name"])
        # No redirect: the secret would have to wait somewhere.
        response = self.show("accounts/new_key.html", {"secret": secret})
        submissions.if_repeated(response, keys.ALREADY_MADE, to="/settings")
        return response


class RevokeKey(Page):
    def post(self, request: HttpRequest, key_id: int) -> HttpResponse:
        key = self.person.keys.filter(pk=key_id).first()
        if not key:
            raise NotFoundError("There is no such key.")
        name = quoted(key.name or key)
        if key.revoked_at:
            raise ConflictError(f"The key {name} had already been revoked.")
        keys.revoke(self.caller, key_id)
        return self.done(f"Revoked the key {name}.")
