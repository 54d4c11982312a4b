"""What forget does to imported chats that are yet to be read. The caller holds the lock."""

from collections.abc import Collection

from django.db.models import Exists, F, Func, JSONField, OuterRef, Q, QuerySet, Value

from memories.language import sentences
from memories.models import UNFINISHED, Import, ImportRow, Namespace, Source, Withdrawal
from memories.retain import hindsight, overruling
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
    erased = set(map(overruling.gist, texts))
    notes = [
        Withdrawal(job=job, key=key, reason=hindsight.FORGOTTEN) for job in jobs for key in erased
    ]
    Withdrawal.objects.bulk_create(notes, batch_size=1000, ignore_conflicts=True)
    clues = Clues(texts)
    waiting = ImportRow.objects.filter(job__in=jobs, outcome="", is_chat=True)
    for pk, typed in waiting.values_list("pk", TYPED).iterator(chunk_size=200):
        said = [one for text in filter(clues.fit, typed) for one in sentences.split(text)]
        if struck := [sentence for sentence in said if overruling.gist(sentence) in erased]:
            _strike(waiting.get(pk=pk), struck)


def _strike(row: ImportRow, struck: list[str]) -> None:
    for message in row.data["messages"]:
        for sentence in struck:
            message["content"] = message["content"].replace(sentence, "").strip()
    row.save(update_fields=["data"])


def drop_spent() -> None:
    """The hashes go once their import has nothing left to read."""
    Withdrawal.objects.exclude(job__in=_unfinished()).delete()


def _unfinished() -> QuerySet[Import]:
    """Those that hold unread chats, or whose file may."""
    unread = Source.objects.filter(imported_by=OuterRef("pk"), status__in=UNFINISHED)
    has_more = ~Q(status__in=[Import.Stage.DONE, Import.Stage.UNDONE]) | Exists(unread)
    has_unread_chats = Q(format=Import.Format.CHATS) & has_more
    return Import.objects.filter(has_unread_chats | Q(status=Import.Stage.READING))
