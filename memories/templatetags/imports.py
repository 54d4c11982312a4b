from django import template
from django.template.defaultfilters import pluralize

register = template.Library()

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


@register.filter
def roughly(seconds: float) -> str:
    """No more exactly than an estimate deserves."""
    if seconds < MINUTE:
        return "less than a minute"
    if seconds < 10 * MINUTE:
        return _about(round(seconds / MINUTE), "minute")
    if seconds < 1.5 * HOUR:
        return _about(5 * round(seconds / MINUTE / 5), "minute")
    if seconds < 2 * DAY:
        return _about(round(seconds / HOUR), "hour")
    return _about(round(seconds / DAY), "day")


def _about(count: int, unit: str) -> str:
    return f"about {count} {unit}{pluralize(count)}"
