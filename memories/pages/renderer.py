"""How the pages draw a form."""

from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """`{{ form }}` and `{{ form.name.as_field_group }}` give the stylesheet's markup."""

    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
