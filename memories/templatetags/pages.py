from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.dateformat import format as format_date

from memories.access import Caller, Right
from memories.curate import moderation, review
from memories.language.times import days
from memories.models import Memory, Namespace
from memories.templatetags.tabs import Tab, in_groups
from policies.models import Layer

register = template.Library()

LISTS: dict[str, str] = {Layer.PERSONAL: "/", Layer.PUBLIC: "/public"}
PUBLIC_PAGES = {"entries": "public", "add": "public-add"}


@register.inclusion_tag("parts/navigation.html", takes_context=True)
def navigation(context: Context) -> dict[str, Any]:
    request = context["request"]
    groups = in_groups(request.user, context.get("caller") or Caller(request.user))
    tabs = [tab for group in groups.values() for tab in group]
    path = context.get("section") or request.path
    return {
        "groups": groups,
        "current": next((tab for tab in tabs if tab.holds(path)), None),
        "waiting": sum(tab.waiting for tab in tabs),
    }


@register.simple_tag(takes_context=True)
def who(context: Context, person: Any, layer: Namespace, nobody: str = "") -> str:
    """A name. Those who moderate the layer must tell namesakes apart, so they see the email too."""
    if not person:
        return nobody
    if layer.is_shared and context["caller"].may(Right.ERASE, layer):
        return str(person.label)
    return str(person)


@register.inclusion_tag("teams/head.html", takes_context=True)
def team_head(context: Context, team: Namespace) -> dict[str, Any]:
    """Its name, and those of its pages that the person may open."""
    caller = context["caller"]
    tabs = [
        Tab("Entries", url_of(team)),
        Tab("Documents", f"{reverse('documents')}?layer={team.key}"),
        Tab("Added by me", url_of(team, "suggestions")),
    ]
    if caller.may(Right.INSPECT, team):
        candidates = moderation.queue(caller, team.key).count()
        if candidates or team.approval:
            tabs.append(Tab("Candidates", url_of(team, "moderation"), candidates))
        reports = review.open_reviews(caller, team.key).count()
        tabs += [
            Tab("Reports", url_of(team, "reports"), reports),
            Tab("Audit trail", url_of(team, "audit")),
        ]
    tabs.append(Tab("Members", url_of(team, "members")))
    if caller.may(Right.MANAGE, team):
        tabs.append(Tab("Policy", url_of(team, "policy")))
    here = (tab for tab in tabs if urlsplit(tab.url).path == context["request"].path)
    return {"caller": caller, "team": team, "tabs": tabs, "current": next(here, None)}


@register.filter
def may_manage(caller: Caller, namespace: Namespace) -> bool:
    return caller.may(Right.MANAGE, namespace)


@register.filter
def may_inspect(caller: Caller, namespace: Namespace) -> bool:
    return caller.may(Right.INSPECT, namespace)


@register.filter
def may_change(caller: Caller, namespace: Namespace) -> bool:
    return caller.may(Right.CHANGE, namespace)


@register.filter
def list_of(layer: str) -> str:
    """The page that lists a layer's memories, by its key."""
    if layer in LISTS:
        return LISTS[layer]
    _, _, team = layer.partition("-")
    return reverse("team-entries", args=[team])


@register.filter(name="page")
def url_of(layer: Namespace, page: str = "entries") -> str:
    """One of a shared layer's pages."""
    if layer.is_team:
        return reverse(f"team-{page}", args=[layer.pk])
    return reverse(PUBLIC_PAGES.get(page, page))


@register.inclusion_tag("parts/undo.html")
def undo_form(undo: str) -> dict[str, Any]:
    """`undo` is a URL, with the fields that `telling.posting` has put after it."""
    url, _, fields = undo.partition("#")
    return {"action": url, "fields": parse_qsl(fields, keep_blank_values=True)}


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
