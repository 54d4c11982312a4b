"""The panel's sections on what waits for the person's say."""

from django.db.models import Q
from django.template.defaultfilters import pluralize

from memories.access import Caller
from memories.curate import review, team_answers, topics
from memories.models import Evidence, Review
from memoryhub.openwebui.panel.message import Message
from memoryhub.openwebui.panel.parts import Action, Line, Section

DISCARD = {"discard": "Discard"}
BOTH = {"both": "Keep both"}
ANSWERS: dict[str, dict[str, str]] = {
    Review.Kind.UNSURE: {"keep": "Keep"} | DISCARD,
    Review.Kind.CONFLICT: {"new": "Keep the newer", "old": "Keep the older"} | BOTH,
    Review.Kind.DUPLICATE: {"merge": "Merge"} | BOTH,
    Review.Kind.SHARE: {"send": "Send to the moderators"} | DISCARD,
    Review.Kind.RETIRE: {"keep": "It still holds"} | DISCARD,
    Review.Kind.STALE: {"keep": "It still holds"} | DISCARD,
    Review.Kind.TEAM: {"share": "Share", "keep": "Keep it to myself"} | DISCARD,
}
ON_TOPIC_SHOWN = 20


def sections(message: Message) -> list[Section]:
    """A question on a pair names no source, so it is found by the memory that was said."""
    caller, sources = message.caller, message.sources
    said = Evidence.objects.filter(source__in=sources).values("memory")
    about_it = Q(source__in=sources) | Q(memory__in=said) | Q(other__in=said)
    lines = [_line(caller, question) for question in review.open_reviews(caller).filter(about_it)]
    if not lines:
        return []
    return [Section("Waiting for your answer", lines)]


def _line(caller: Caller, question: Review) -> Line:
    line = Line(f"question:{question.pk}", question.memory.content, question.get_kind_display())
    answers = dict(ANSWERS[question.kind])
    act = {"do": "answer", "review": question.pk}
    if question.other:
        line.note = f"The older one: {question.other.content}"
    if team := team_answers.team_of(caller, question):
        line.label = f"Share this with {team}?"
        line.note = "Its members get this text, and nothing else of your chat."
        line.text = act["shown"] = team_answers.text_for_team(question)
    elif question.kind == Review.Kind.TEAM:
        line.note = "You are no longer in that team."
        del answers["share"]
    line.actions = [Action(label, act | {"answer": answer}) for answer, label in answers.items()]
    return line


def on_new_topics(caller: Caller) -> list[Section]:
    """The offer to erase what was known on a "Never remember" topic before it was listed."""
    listed = caller.personal.new_topics
    found = list(topics.memories_on(caller, listed)[:ON_TOPIC_SHOWN])
    if not found:
        return []
    erase = {"do": "erase_on_topics", "topics": listed, "memories": [each.pk for each in found]}
    these = f"th{pluralize(len(found), 'is,ese')} memor{pluralize(len(found), 'y,ies')}"
    offer = Line("topics", f"Erase {these} too, and such words elsewhere?")
    offer.actions = [
        Action("Erase", erase, confirm=f"Erase {these} for good? That can’t be undone."),
        Action("Keep", {"do": "keep_on_topics", "topics": listed}),
    ]
    lines = [Line(f"topic:{memory.pk}", memory.content) for memory in found]
    named = ", ".join(f"“{topic}”" for topic in listed)
    return [Section(f"Already known on {named}", [*lines, offer])]
