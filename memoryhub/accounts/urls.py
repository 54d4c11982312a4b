from django.contrib.auth.views import LogoutView
from django.urls import path

from memoryhub.accounts import api, pages
from memoryhub.accounts.oidc import pages as oidc

api_routes = [
    path("keys", api.KeysView.as_view()),
    path("keys/<int:key_id>", api.KeyView.as_view()),
    path("person", api.PersonView.as_view()),
    path("signin-links", api.SignInLinksView.as_view()),
]

urlpatterns = [
    path("signin", pages.SignIn.as_view(), name="sign-in"),
    path("signin/<str:token>", pages.sign_in_by_link, name="sign-in-link"),
    path("oidc/signin", oidc.start, name="oidc-start"),
    path("oidc/callback", oidc.finish, name="oidc-finish"),
    path("signout", LogoutView.as_view(), name="sign-out"),
    path("settings/password", pages.PasswordPage.as_view(), name="password"),
    path("settings/keys", pages.NewKey.as_view(), name="new-key"),
    path("settings/keys/<int:key_id>/revoke", pages.RevokeKey.as_view(), name="revoke-key"),
]
