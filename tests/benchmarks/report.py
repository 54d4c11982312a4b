from functools import partial

from memories.extraction import trial
from memories.models import Endpoint
from tests.benchmarks import (
    accuracy,
    capture,
    fairness,
    growth,
    handbook,
    imports,
    instructions,
    long_runs,
    periods,
    profile,
    requests,
    scale,
    speed,
    team_requests,
    teams,
    topics,
)
from tests.benchmarks.clients import HttpPerson, OpenWebUIPerson
from tests.support.llm import ScriptedLLM
from tests.support.people import Person

SETS = {"tuning": "", "second tuning": "second/", "held out": "held_out/"}
EVERYDAY = {name: f"{folder}everyday.json" for name, folder in SETS.items()} | {
    "realistic": "realistic/everyday.json",
    "second realistic": "realistic/more_everyday.json",
    "blind": "blind/everyday.json",
}
LONG = {"second realistic": "realistic/long.json", "blind": "blind/long.json"}
PROFILES = "blind/profile.json"
PAIR_SETS = {"realistic": "realistic/", "blind": "blind/", "awkward": "awkward/"} | SETS
CHATS = {
    "realistic": trial.CHATS,
    "blind": accuracy.DATA / "blind/capture.json",
    "second blind": accuracy.DATA / "blind/more_capture.json",
    **{name: accuracy.DATA / folder / "capture.json" for name, folder in SETS.items()},
}
REPLIES = {
    "a strong model": "realistic/replies.json",
    "a 2B model": "realistic/small_replies.json",
}
LARGE = 50_000


def show(label, figures):
    print(f"{label:<44} {figures}", flush=True)


def compare(label, first, second, unit, against="Mem0", factor=1):
    show(
        label,
        f"{first * factor:.1f} {unit}; {against} {second * factor:.1f}; ratio {first / second:.2f}",
    )


def listed(scores):
    return ", ".join(f"{name} {round(value, 3):g}" for name, value in scores.items())


def workload(conversations):
    """Each person's memories as items, and questions for the first of them."""
    if conversations:
        stores = [
            [item for item, _ in accuracy.observations(conversation)]
            for conversation in conversations
        ]
        return stores, [question for question, _ in accuracy.questions(conversations[0])]
    people = [
        person
        for folder in SETS.values()
        for person in accuracy.load(f"{folder}everyday.json")["people"]
    ]
    stores = [[{"content": text} for text in person["memories"].values()] for person in people]
    return stores, [request["text"] for request in people[0]["requests"]]


def accuracy_of(ours, theirs, conversations, own_sets):
    if conversations:
        show("LoCoMo recall@5", f"{accuracy.locomo(ours, conversations):.3f}")
        show("  Mem0", f"{accuracy.locomo(theirs, conversations):.3f}")
    else:
        show("LoCoMo recall@5", "not run: give LOCOMO=path/to/locomo10.json")
    sets = {name: accuracy.load(path) for name, path in EVERYDAY.items()} | own_sets
    for name, data in sets.items():
        show(f"Everyday, {name}", listed(accuracy.everyday(ours, data)))
        show("  Mem0", listed(accuracy.everyday(theirs, data)))
        show(f"Delivered, {name}", listed(accuracy.delivered(ours, data)))
        show("  Open WebUI's rule", listed(accuracy.delivered(OpenWebUIPerson, data)))
    for name, path in LONG.items():
        scores = accuracy.chats(ours, sets[name], accuracy.load(path))
        show(f"Long messages and follow-ups, {name}", listed(scores))
    show("Profile, blind", listed(profile.score(ours, sets["blind"], accuracy.load(PROFILES))))
    show("Times asked about, blind", listed(periods.score(accuracy.load(periods.BLIND))))


def handbook_of(server):
    for title, path in (("A handbook", "handbook.json"), ("Blind", "blind/handbook.json")):
        show(title, listed(handbook.over_http(server, path)))


def capture_of(ours):
    for name in ("more_team_requests.json", "blind/team_requests.json"):
        show(f"Requests to share, {name}", listed(team_requests.score(accuracy.DATA / name)))
    for name, path in CHATS.items():
        show(f"Chats with no LLM, {name}", listed(capture.chats(ours, trial.read(path))))
    for name in ("realistic", "blind"):
        rows = accuracy.load(f"{name}/ordinary.json")
        show(f"100 ordinary requests, {name}", listed(capture.ordinary(ours, rows)))
    show("Outright requests", listed(requests.requests(ours, accuracy.load("requests.json"))))
    for name in ("realistic", "blind"):
        rows = accuracy.load(f"{name}/instructions.json")
        show(f"Instructions with no LLM, {name}", listed(instructions.chats(ours, rows)))
        rows = accuracy.load(f"{name}/instruction_pairs.json")
        show(f"Pairs of instructions, {name}", listed(instructions.pairs(ours, rows)))
    show("Never remember", topics.score(topics.read()[1::2]))
    show("Never remember, blind", topics.score(accuracy.load("blind/topics.json")))
    for name, folder in PAIR_SETS.items():
        pairs = accuracy.pairs(ours, accuracy.load(f"{folder}pairs.json"))
        show(f"Pairs, {name}", listed(pairs | {"lost": len(pairs["lost"])}))


def llms_of(ours):
    updates = accuracy.load("realistic/updates.json")
    for model, path in REPLIES.items():
        with ScriptedLLM() as llm:
            llm.default = capture.playing_back(accuracy.load(path))
            endpoint = Endpoint.objects.create(url=llm.url, model=model)
            show(f"Chats with {model}", listed(capture.chats(ours, trial.read())))
            show(f"Updates with {model}", listed(capture.updates(ours, updates)))
            endpoint.delete()


def speed_of(server, mem0, conversations):
    stores, queries = workload(conversations)
    race = speed.Race(server, mem0, stores[0], queries)
    ours, theirs, bare = race.latency()
    compare("Recall p50", ours, theirs, "ms", factor=1000)
    compare("Recall p50", ours, bare, "ms", "SentenceTransformer.encode", 1000)
    compare(f"Recalls with {speed.CLIENTS} clients", *race.recalls_a_second(), "a second")
    compare("Bulk adds", *race.adds_a_second(), "a second")
    compare("Recall p95 during an import", *race.p95_while_importing_and_idle(), "ms", "idle", 1000)
    show("Memory of all of serve", f"{speed.memory_in_use(server) / 1e9:.2f} GB")
    for name, *times in teams.latencies(server, stores[0], queries):
        compare(f"Recall p50, {name}", *times, "ms", "in no team", 1000)


def imports_of(server, conversations):
    stores, queries = workload(conversations)
    sentences = [item["content"] for store in stores for item in store]
    asker = HttpPerson(server)
    asker.add_all(stores[0])
    recall = partial(speed.seconds, speed.as_the_filter, asker)
    export, chats = server.folder / "export.zip", server.folder / "chats.json"
    imports.make_export(export, sentences)
    imports.make_chats(chats, sentences)
    for label, path, background in (
        ("A 1 GB export", export, True),
        ("100 MiB of chats, by the worker", chats, True),
        ("100 MiB of chats, in the request", chats, False),
    ):
        found = imports.measure(server, recall, queries, path, background=background)
        show(label, f"answer {found['answered']:.1f} s, preview {found['previewed']:.1f} s")
        show("  Peak growth in MB", listed(found["growth"]))
        busy, idle = speed.p95(found["busy"]), speed.p95(found["idle"])
        compare("  Recall p95", busy, idle, "ms", "idle", 1000)
    export.unlink()
    chats.unlink()


def load_of(server):
    with growth.own_database():
        print(growth.table(growth.rows()), end="\n\n", flush=True)
        show(f"Trashing {growth.MANY:,} memories", f"{growth.trashing_many():.1f} s")
        ratio, seconds, what = long_runs.worst(Person.named("typist"))
    show("Ten times as long a run, at worst", f"ratio {ratio:.1f}, {seconds:.2f} s: {what}")
    print(f"\n{fairness.table()}", flush=True)


def scale_of(server, conversations, people):
    # The last store stays out of the filler, or adding it would time the finding of duplicates.
    (*stores, unseen), queries = workload(conversations)
    small = HttpPerson(server, "small")
    small.add_all(stores[0])
    small_p50 = scale.p50(server, ["small"], queries)
    small_write = speed.seconds(small.add_all, unseen)
    scale.grow([item["content"] for store in stores for item in store], people, 1000, LARGE)

    names = [f"filler {number}" for number in range(min(people, len(queries)))]
    label = f"Recall p50, {people * 1000:,} + {LARGE:,} public"
    compare(label, scale.p50(server, names, queries), small_p50, "ms", "small store", 1000)
    label = f"Recall p50, one person with {LARGE:,}"
    compare(label, scale.p50(server, ["large"], queries), small_p50, "ms", "small store", 1000)
    for name, layer in (("filler 0", "personal"), ("large", "personal"), ("filler 0", "public")):
        show(
            f"Same as an exact search, {name}, {layer}",
            f"{scale.agreement(name, layer, queries):.3f}",
        )
    large_write = speed.seconds(HttpPerson(server, "large").add_all, unseen)
    compare(
        f"An add beside {LARGE:,}",
        large_write,
        small_write,
        "ms",
        "small store",
        1000 / len(unseen),
    )
    show("Memory of all of serve", f"{speed.memory_in_use(server) / 1e9:.2f} GB")
