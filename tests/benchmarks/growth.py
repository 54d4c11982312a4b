"""How the time grows with ten times the work.

It runs in this process, on a database of its own, and counts Python's CPU time and Postgres's.
Each piece of work prepares its rows for a size, and returns what is to be timed.
"""

import json
import time
import uuid
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from django.conf import settings
from django.db import connection
from django.test import override_settings

from memories.curate import groups
from memories.language import secrets
from memories.search import vector_index
from memoryhub.accounts.models import Service
from tests.benchmarks import histories
from tests.support import documents, importing
from tests.support.people import Person

HEADING = ("Work", "Small", "Ten times", "Ratio")
MANY = 10_000
SAMPLES = 3
EVERYDAY = Path(__file__).parents[1] / "data/realistic/more_everyday.json"


def table(rows):
    """Markdown, from each piece of work's name and its seconds at both sizes."""
    lines = [HEADING, ("---",) * len(HEADING)]
    for name, small, large in rows:
        lines.append((name, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


@contextmanager
def own_database():
    """Its statistics are from before the rows that are timed, as they are just after an import."""
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    settings.SECRET_KEY = uuid.uuid4().hex  # This process has no data folder, and so no key.
    try:
        with override_settings(ALLOWED_HOSTS=["testserver"]), connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
            for _ in range(10):
                _with_an_import(50)
                histories.chatted(_somebody(), 50)
            cursor.execute("ANALYZE")
            yield
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


def cpu_seconds(work):
    postgres = psutil.Process(connection.connection.info.backend_pid)
    before = time.process_time() + _seconds_of(postgres)
    work()
    return time.process_time() + _seconds_of(postgres) - before


def _seconds_of(process):
    """Linux has it in nanoseconds, where psutil gives hundredths."""
    exact = Path(f"/proc/{process.pid}/schedstat")
    if exact.exists():
        return int(exact.read_text().split()[0]) / 1e9
    return sum(process.cpu_times()[:2])


def _somebody():
    return Person.named(uuid.uuid4().hex)


def _with_an_import(size):
    person = _somebody()
    return person, histories.imported(person, person.namespace, size)


def _with_a_team():
    service, _ = Service.objects.get_or_create(name="growth")
    team = groups.named(service, uuid.uuid4().hex, "Support")
    return _somebody().join(team, is_moderator=True), team


def _post(person, route, **body):
    return partial(person.call, "post", route, body)


def _in_bulk(person, action, **filters):
    return _post(person, "memories/bulk", action=action, filter=filters)


def _every_fifth(person):
    return list(person.namespace.memories.order_by("pk").values_list("pk", flat=True))[::5]


def forget_by_ids(size):
    person, _ = _with_an_import(5 * size)
    return _post(person, "forget", memory_ids=_every_fifth(person))


def forget_beside_unread_chats(size):
    person, _ = _with_an_import(5 * size)
    histories.unread(person, 5 * size)
    return _post(person, "forget", memory_ids=_every_fifth(person))


def forget_a_chat(size):
    person = _somebody()
    histories.chatted(person, size)
    return _post(person, "forget", chat_id=histories.CHAT)


def forget_an_import(size):
    person, job = _with_an_import(size)
    return _post(person, "forget", source_ids=[f"import:{job.pk}"])


def undo_an_import(size):
    person, job = _with_an_import(size)
    return _post(person, f"imports/{job.pk}/undo")


def trash(size):
    person, _ = _with_an_import(size)
    return _in_bulk(person, "trash", status="active")


def trash_from_the_page(size):
    person, _ = _with_an_import(size)
    shown = person.namespace.memories.filter(status="active").count()

    def press():
        person.browser.post("/memories/act", {"action": "trash", "everything": shown})
        assert person.namespace.memories.filter(status="trashed").count() == shown

    return press


def trash_in_a_team(size):
    person, team = _with_a_team()
    histories.imported(person, team, size)
    return _in_bulk(person, "trash", status="active", **documents.into(team))


def restore(size):
    person, _ = _with_an_import(size)
    _in_bulk(person, "trash", status="active")()
    return _in_bulk(person, "restore", status="trashed")


def empty_the_trash(size):
    person, _ = _with_an_import(size)
    _in_bulk(person, "trash", status="active")()
    return _in_bulk(person, "forget", status="trashed")


def wipe_a_person(size):
    person, _ = _with_an_import(size)
    return _post(person, "wipe", layer="personal", confirm=True)


def wipe_a_team(size):
    person, team = _with_a_team()
    histories.imported(person, team, size)
    return _post(person, "wipe", confirm=True, **documents.into(team))


def remove_a_document(size):
    person, team = _with_a_team()
    job = histories.imported(person, team, size)
    document = team.documents.create(path="stock.md", title="Stock", imported_at=job.created_at)
    team.memories.update(document=document)
    return partial(person.call, "delete", f"documents/{document.pk}")


def import_a_list(size):
    people = json.loads(EVERYDAY.read_bytes())["people"]
    texts = [text for person in people for text in person["memories"].values()]
    return partial(importing.bring, _somebody(), "\n".join(texts[:size]))


def import_an_export(size):
    person, _ = _with_an_import(size)
    return partial(importing.bring, _somebody(), importing.exported(person), "export.json")


def mask(size):
    lines = (f"{text} The password is kettle-{size}." for text in histories.sentences(size))
    return partial(secrets.mask, "\n".join(lines))


# Each with its small size.
WORK = {
    "Forget {} of five times as many": (forget_by_ids, 40),
    "Forget {}, while chats wait to be read": (forget_beside_unread_chats, 40),
    "Forget a chat of {} memories": (forget_a_chat, 200),
    "Forget an import of {}": (forget_an_import, 200),
    "Undo an import of {}": (undo_an_import, 200),
    "Trash {}": (trash, 200),
    "Trash {} from the page": (trash_from_the_page, 200),
    "Trash {} in a team": (trash_in_a_team, 200),
    "Restore {}": (restore, 200),
    "Empty a trash of {}": (empty_the_trash, 200),
    "Wipe a person with {}": (wipe_a_person, 200),
    "Wipe a team with {}": (wipe_a_team, 200),
    "Remove a document of {} passages": (remove_a_document, 200),
    "Import a list of {}": (import_a_list, 30),
    "Import an export of {}": (import_an_export, 50),
    "Mask {} lines": (mask, 2000),
}


def rows():
    for name, (prepare, size) in WORK.items():
        prepare(10)()  # The first run loads models and fills caches.
        yield name.format(f"{size:,}"), _usual(prepare, size), _usual(prepare, 10 * size)


def _usual(prepare, size):
    """One time alone can be off by half, as when Python collects its garbage."""
    return median(cpu_seconds(prepare(size)) for _ in range(SAMPLES))


def trashing_many():
    """So large a namespace has vector indexes."""
    person, _ = _with_an_import(MANY)
    vector_index.maintain()
    ids = list(person.namespace.memories.values_list("pk", flat=True))
    return cpu_seconds(_post(person, "memories/bulk", action="trash", ids=ids))
