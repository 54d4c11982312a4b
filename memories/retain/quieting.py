"""Keeps years of imported chats from burying Review and Recent changes.

Turns are read in the order said, so what is kept is of the latest chats. The caller holds the
namespace's lock.
"""

from django.db.models import Exists, OuterRef, Q

from memories.models import Arrival, Channel, Effect, Review, Source
from memories.store import lifecycle, moves, questions
from policies.models import INSTRUCTION

MOST_QUESTIONS = 20  # Of each kind.
MOST_CHANGES = 20


def thin_out(turn: Source) -> None:
    _thin_questions(turn)
    _thin_changes(turn)


def _thin_questions(turn: Source) -> None:
    """Whoever chose to be asked before anything is kept is still asked about every fact."""
    unanswered = turn.namespace.reviews.filter(closed_at=None).order_by("-pk")
    guesses = unanswered.filter(kind=Review.Kind.RETIRE, source__imported_by=turn.imported_by_id)
    questions.close(unanswered.filter(pk__in=guesses.values("pk")[MOST_QUESTIONS:]))

    brought = unanswered.filter(
        memory__arrivals__job=turn.imported_by_id,
        memory__arrivals__made=True,
        memory__hand_edited=False,
    )
    for kind in (Q(kind=Review.Kind.SHARE), Q(kind=Review.Kind.UNSURE, memory__kind=INSTRUCTION)):
        for question in brought.filter(kind)[MOST_QUESTIONS:]:
            memory = question.memory
            lifecycle.move([memory], moves.TRASH, None, held_until=memory.last_said_at)


def _thin_changes(turn: Source) -> None:
    """What an import does to a memory that was here before is news, and is always listed."""
    made = Arrival.objects.filter(job=turn.imported_by_id, made=True, memory=OuterRef("memory"))
    on_others = Effect.objects.filter(~Exists(made), change=OuterRef("pk"))
    among_its_own = turn.namespace.changes.filter(
        ~Exists(on_others),
        channel=Channel.IMPORT,
        source__imported_by=turn.imported_by_id,
        undone_at=None,
    )
    among_its_own.filter(source=turn).update(is_new=False)
    older = list(among_its_own.order_by("-pk").values_list("pk", flat=True)[MOST_CHANGES:])
    turn.namespace.changes.filter(pk__in=older).only("pk").delete()
