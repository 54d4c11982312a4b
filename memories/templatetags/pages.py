from dataclasses import dataclass
from typing import Any

from django import template
from django.template import Context
from django.utils.dateformat import format as format_date

from memories.access import Caller, Right
from memories.curate import changes, review
from memories.language import days
from memories.models import Memory, Namespace, Status
from policies.models import Layer

register = template.Library()

LISTS: dict[str, str] = {Layer.PERSONAL: "/", Layer.PUBLIC: "/public"}


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    waiting: int = 0
    counted: str = "waiting"  # What a screen reader says after the number.


@register.inclusion_tag("parts/navigation.html", takes_context=True)
def navigation(context: Context) -> dict[str, Any]:
    request = context["request"]
    caller = context.get("caller") or Caller(request.user)
    tabs = [
        Tab("Memories", "/"),
        Tab("About me", "/about"),
        Tab("Changes", "/changes", changes.count_new(caller), counted="new"),
        Tab("Review", "/review", review.waiting(caller)),
        Tab("Public", "/public"),
    ]
    if caller.may(Right.INSPECT, caller.public):
        candidates = caller.public.memories.filter(status=Status.PENDING).count()
        reports = review.open_reviews(caller, caller.public.layer).count()
        tabs.append(Tab("Moderation", "/moderation", candidates + reports))
    tabs += [Tab("Policies", "/policies"), Tab("Settings", "/settings")]
    if caller.is_admin and request.user.is_staff:
        tabs.append(Tab("Admin", "/admin/"))
    path = context.get("section") or request.path
    # Every path starts with the first tab's, so the last that fits is the one.
    fitting = (tab for tab in reversed(tabs) if path.startswith(tab.url))
    return {"tabs": tabs, "current": next(fitting, None)}


@register.filter
def may_inspect(caller: Caller, namespace: Namespace) -> bool:
    return caller.may(Right.INSPECT, namespace)


@register.filter
def may_change(caller: Caller, namespace: Namespace) -> bool:
    return caller.may(Right.CHANGE, namespace)


@register.filter
def list_of(layer: str) -> str:
    """The page that lists the layer's memories."""
    return LISTS[layer]


@register.filter
def spaced(name: str) -> str:
    """A kind as people write it: "open_question" becomes "open question"."""
    return name.replace("_", " ")


@register.filter
def event_dates(memory: Memory) -> str:
    """No more exactly than its text gives them: "2027", "May 2027", "3 May 2027"."""
    if not memory.event_from or not memory.event_until:
        return ""
    period = days.Period(memory.event_from, memory.event_until)
    parts = ["j", "M", "Y"]
    if period == days.around(period.first, "year"):
        parts = ["Y"]
    elif period == days.around(period.first, "month"):
        parts = ["F", "Y"]
    suffix = ""
    if memory.event_yearly:
        parts.remove("Y")
        suffix = ", every year"
    ends = (format_date(day, " ".join(parts)) for day in (period.first, period.last))
    return " to ".join(dict.fromkeys(ends)) + suffix
