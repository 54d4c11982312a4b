"""What forget does to imported chats that are yet to be read. The caller holds the lock."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, F, Func, JSONField, OuterRef, Q, QuerySet, Value

from memories.language import sentences
from memories.models import UNFINISHED, Import, ImportRow, Namespace, Progress, Source, Withdrawal
from memories.retain import hindsight, unsaying
from memories.retain.clues import Clues

TYPED = Func(
    F("data"),
    Value('$.messages[*] ? (@.role == "user").content'),
    function="jsonb_path_query_array",
    output_field=JSONField(),
)


def unsay(namespace: Namespace, texts: Collection[str]) -> None:
    """Takes these sentences out, and notes their hashes, since a longer one may say the same."""
    texts = set(filter(None, texts))
    jobs = list(_unfinished().filter(namespace=namespace))
    if not (texts and jobs):
        return
    erased = set(map(unsaying.gist, texts))
    notes = [
        Withdrawal(job=job, key=key, reason=hindsight.FORGOTTEN) for job in jobs for key in erased
    ]
    Withdrawal.objects.bulk_create(notes, batch_size=1000, ignore_conflicts=True)
    clues = Clues(texts)
    waiting = ImportRow.objects.filter(job__in=jobs, outcome="", is_chat=True)
    for pk, typed in waiting.values_list("pk", TYPED).iterator(chunk_size=200):
        if struck := _erased_among(filter(clues.fit, typed), erased):
            row = waiting.get(pk=pk)
            _strike(row, struck)
            row.save(update_fields=["data"])


def unsay_turns(namespace: Namespace, source_ids: Collection[str]) -> None:
    """Their tombstones keep them from being read, but not from being another turn's context."""
    if not source_ids:
        return
    waiting = ImportRow.objects.filter(job__namespace=namespace, outcome="", is_chat=True)
    forgotten = set(source_ids)
    for row in waiting.filter(turn_ids__overlap=list(forgotten)).iterator(chunk_size=20):
        _empty_turns(row, forgotten)
        row.save(update_fields=["data"])


def unsay_late(job: Import, rows: Iterable[ImportRow]) -> None:
    """`unsay` and `unsay_turns` for unsaved rows, which were still in their file at the time."""
    chats = [row for row in rows if row.is_chat and not row.outcome]
    if not chats:
        return
    erased = set(job.withdrawals.values_list("key", flat=True))
    turn_ids = [turn_id for row in chats for turn_id in row.turn_ids]
    tombstones = job.namespace.sources.filter(external_id__in=turn_ids, status=Progress.FORGOTTEN)
    forgotten = set(tombstones.values_list("external_id", flat=True))
    for row in chats:
        _empty_turns(row, forgotten)
        if erased:
            typed = [said["content"] for said in row.data["messages"] if said["role"] == "user"]
            _strike(row, _erased_among(typed, erased))


def _erased_among(texts: Iterable[str], erased: set[str]) -> list[str]:
    said = [sentence for text in texts for sentence in sentences.split(text)]
    return [sentence for sentence in said if unsaying.gist(sentence) in erased]


def _strike(row: ImportRow, struck: list[str]) -> None:
    for message in row.data["messages"]:
        for sentence in struck:
            message["content"] = message["content"].replace(sentence, "").strip()


def _empty_turns(row: ImportRow, source_ids: set[str]) -> None:
    """With the answers to them, which may repeat them."""
    is_forgotten = False
    for message in row.data["messages"]:
        if message["role"] == "user":
            is_forgotten = message["id"] in source_ids
        if is_forgotten:
            message["content"] = ""


def drop_spent() -> None:
    """The hashes go once their import has nothing left to read."""
    Withdrawal.objects.exclude(job__in=_unfinished()).delete()


def _unfinished() -> QuerySet[Import]:
    """Those that hold unread chats, or whose file may."""
    unread = Source.objects.filter(imported_by=OuterRef("pk"), status__in=UNFINISHED)
    has_more = ~Q(status__in=[Import.Stage.DONE, Import.Stage.UNDONE]) | Exists(unread)
    has_unread_chats = Q(format=Import.Format.CHATS) & has_more
    return Import.objects.filter(has_unread_chats | Q(status=Import.Stage.READING))
