from django.apps import AppConfig
from django.urls import register_converter

from policies.converters import ProfileConverter


class PoliciesConfig(AppConfig):
    name = "policies"

    def ready(self) -> None:
        register_converter(ProfileConverter, "profile")
