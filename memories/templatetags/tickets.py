"""Built into every template, the admin's too, so that no form can lack its ticket."""

import secrets

from django import template
from django.template import Context
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

TICKET = "form_ticket"

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: Context) -> str:
    """Django's own field, and the ticket by which `pages/submissions.py` knows a repeat."""
    field = '{}<input type="hidden" name="{}" value="{}">'
    return format_html(field, CsrfTokenNode().render(context), TICKET, secrets.token_hex(16))
