from django import template

from memories.curate.preview import Example, Flip
from memories.templatetags.pages import spaced

register = template.Library()

VERDICTS = {
    "store": "kept",
    "duplicate": "taken for a duplicate",
    "skip": "skipped",
    "reject": "turned away",
}


@register.filter
def turn(flip: Flip | Example) -> str:
    return f"{VERDICTS[flip.after]} instead of {VERDICTS[flip.before]}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}"


@register.filter
def plainly(value: object) -> str:
    """A profile's value as people write it."""
    if isinstance(value, list):
        return ", ".join(map(spaced, value))
    if value is True:
        return "yes"
    if value is False:
        return "no"
    return str(value)
