"""The questions that wait for a person, and what each answer does."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Caller, Right
from memories.curate import editing, merge, team_answers
from memories.errors import ConflictError, NotFoundError, RefusedError
from memories.models import Channel, Decision, Memory, Namespace, Outcome, Review, Status
from memories.models.memory import bulky_of
from memories.retain import turns
from memories.store import changes, conflicts, gate, history, lifecycle, moves, sharing
from memories.store.candidate import Candidate, Result
from policies.models import Layer

ANSWERS: dict[str, tuple[str, ...]] = {
    Review.Kind.UNSURE: ("keep", "discard"),
    Review.Kind.CONFLICT: ("new", "old", "both"),
    Review.Kind.DUPLICATE: ("merge", "both"),
    Review.Kind.SHARE: ("send", "discard"),
    Review.Kind.RETIRE: ("keep", "discard"),
    Review.Kind.STALE: ("keep", "discard"),
    Review.Kind.REPORT: ("keep", "discard"),
    Review.Kind.TEAM: ("share", "keep", "discard"),
}


def open_reviews(caller: Caller, layer: str = Layer.PERSONAL) -> QuerySet[Review]:
    namespace = caller.namespace(layer)
    caller.require(Right.INSPECT, namespace)
    unread = bulky_of("memory", "other")
    questions = namespace.reviews.filter(closed_at=None)
    return questions.select_related("memory__namespace", "other__namespace").defer(*unread)


def waiting(caller: Caller) -> int:
    """The open questions, and the turns that could not be read."""
    return open_reviews(caller).count() + turns.failed(caller).count()


@transaction.atomic
def answer(caller: Caller, review_id: int, choice: str, shown: str = "") -> Memory:
    """Returns the memory that was asked about or, of a pair, the one that stays.

    With "share", it is the team's copy, and `shown` is the text that the person confirmed.
    """
    namespaces = [caller.personal, *caller.namespaces_with(Right.CHANGE)]
    reviews = Review.objects.filter(namespace__in=namespaces, pk=review_id)
    for namespace in Namespace.objects.filter(reviews__in=reviews):
        namespace.lock()
    review = reviews.first()
    if not review:
        raise NotFoundError("There is no such question.")
    if review.closed_at:
        status = review.memory.get_status_display().lower()
        raise ConflictError(f"This has already been answered, and the memory is now {status}.")
    if choice not in ANSWERS[review.kind]:
        raise RefusedError(f"Answer with one of: {', '.join(ANSWERS[review.kind])}.")
    reviews.update(closed_at=timezone.now(), note="")
    memory = caller.memory(review.memory_id)
    history.audit(memory, _as_audited(review, choice), caller.person)
    if review.other_id:
        return _settle(caller, memory, caller.memory(review.other_id), choice)
    if choice == "share":
        return team_answers.share(caller, review, shown)
    if choice == "discard" and review.kind == Review.Kind.TEAM:
        return team_answers.decline(caller, review)
    if choice == "send":
        return sharing.suggest(caller, memory.pk).memory or memory
    if choice == "discard":
        return editing.trash(caller, memory.pk)
    return _keep(caller, memory)


def _as_audited(review: Review, choice: str) -> str:
    """Keeping an entry that has been put right since is no dismissal of its report."""
    if choice == "keep" and was_edited_since(review):
        return f"{review.kind}: edited"
    return f"{review.kind}: {choice}"


def was_edited_since(report: Review) -> bool:
    if report.kind != Review.Kind.REPORT or report.memory.updated_at <= report.created_at:
        return False
    revisions = report.memory.revisions
    reported = revisions.filter(created_at__lte=report.created_at).first()
    is_reworded = bool(reported and reported.content != report.memory.content)
    edits = revisions.filter(action="edited", created_at__gt=report.created_at)
    return is_reworded or edits.exists()


def skipped(caller: Caller) -> QuerySet[Decision]:
    """Recent candidates from chats that the gate did not keep."""
    decisions = caller.personal.decisions.filter(outcome=Outcome.SKIPPED)
    return decisions.exclude(candidate={}).order_by("-created_at", "-pk")


@transaction.atomic
def keep_skipped(caller: Caller, decision_id: int) -> Result:
    caller.personal.lock()
    decision = skipped(caller).filter(pk=decision_id).first()
    if not decision:
        raise NotFoundError("There is no such skipped candidate.")
    words = decision.candidate | {"at": datetime.fromisoformat(decision.candidate["at"])}
    candidate = Candidate(**words, verbatim=True, reason="You chose to keep it after all.")
    [result] = gate.admit(
        caller, caller.personal, [candidate], channel=Channel.CHAT, source=decision.source
    )
    decision.candidate = {}
    decision.save(update_fields=["candidate"])
    return result


def _settle(caller: Caller, new: Memory, old: Memory, choice: str) -> Memory:
    if choice == "merge":
        fuller = max(new.content, old.content, key=len)
        return merge.merge(caller, [new.pk, old.pk], content=fuller)
    if choice == "both":
        conflicts.drop(new, old)
        _keep(caller, old)
        return _keep(caller, new)
    if choice == "new":
        return _prefer(caller, new, to=old, act=moves.REPLACE)
    return _prefer(caller, old, to=new, act=moves.TURN_DOWN)


def _prefer(caller: Caller, winner: Memory, *, to: Memory, act: moves.Move) -> Memory:
    lifecycle.replace(to, winner, caller.person, act)
    history.save(winner, "pinned", caller.person, pinned=winner.pinned or to.pinned)
    return _keep(caller, winner)


def _keep(caller: Caller, memory: Memory) -> Memory:
    if memory.status != Status.PENDING:
        return memory
    # Keeping it also carries out what it was proposed to replace, which the person may not expect.
    involved = [memory.pk, *lifecycle.proposed_to_give_way(memory)]
    with changes.recording(memory.namespace, involved, changes.Cause(Channel.PAGE)):
        lifecycle.move([memory], moves.KEEP, caller.person)
    return memory
