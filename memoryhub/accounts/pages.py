"""Signing in, and a person's password and keys."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from memories.pages.base import Page
from memoryhub.accounts import keys, links
from memoryhub.accounts.models import Key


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
    if not (person and links.use_up(token)):
        return render(request, "accounts/link.html", status=410)
    login(request, person, links.BACKEND)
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
        return self.show("accounts/new_key.html", {"secret": secret})


class RevokeKey(Page):
    def post(self, request: HttpRequest, key_id: int) -> HttpResponse:
        keys.revoke(self.caller, key_id)
        return self.done("The key is revoked.")
