"""What an act has at hand: the people, the model, the LLM, the clock, and ways to choose."""

from datetime import UTC, datetime, time, timedelta

from tests.sequences import invariants, statements
from tests.sequences.model import Layer, now
from tests.support.llm import Raw, fact, facts

FOCUS = 3


class Scene:
    def __init__(self, people, llm, clock):
        ann, ben, moderator, admin = people
        self.ann = Layer("Ann", ann, statements.ANN)
        self.ben = Layer("Ben", ben, statements.BEN)
        self.public = Layer("public", moderator, statements.PUBLIC)
        self.personal = [self.ann, self.ben]
        self.team = Layer("team", moderator, statements.TEAM, members=[self.ann])
        self.shared = [self.public, self.team]
        self.layers = [*self.personal, *self.shared]
        self.moderator = moderator
        self.admin = admin  # Who is in no team.
        self.clock = clock
        self.llm = Reader(llm)
        self.story = []
        self.focus = []  # What the latest steps were about.
        self.touched = set()  # The layers that may have changed since they were last checked.
        self.seen = {layer: invariants.Seen() for layer in self.layers}
        self.known_to_be_gone = set()
        self.draw = None  # The machine sets it: gives a whole number below the one given.

    def pick(self, choices):
        choices = list(choices)
        # Hypothesis favours the numbers from 100 up that it finds in whatever modules are loaded,
        # and the sequences would then depend on which other tests run.
        while len(choices) > 100:
            choices = choices[self.draw(2) :: 2]
        return choices[self.draw(len(choices))]

    def one_in(self, number):
        return self.draw(number) == number - 1

    def on_the_page(self):
        """Whether this is done on a page, and not through the API."""
        if self.one_in(3):
            self.tell("  on the page")
            return True
        return False

    def sentence(self, layer):
        """Rivals are the most likely, since most can go wrong between them."""
        return self.pick(layer.vocabulary.sentences + layer.vocabulary.rivals)

    def end_date(self):
        day = now().date() + timedelta(days=self.pick([1, 2, 40]))
        return datetime.combine(day, time(23, 59, 59), UTC)

    def tell(self, line):
        self.story.append(line)

    def attend(self, *things):
        self.focus = [*things, *(thing for thing in self.focus if thing not in things)][:FOCUS]

    def check(self):
        """Also called in the middle of an act that is several things in a row."""
        invariants.check(self)
        self.clock.shift(timedelta(seconds=10))

    def look_at_everything(self):
        """The next check covers also what should not have changed."""
        self.touched.update(self.layers)
        self.known_to_be_gone = set()
        for seen in self.seen.values():
            seen.recalled = None

    def shown(self, memory):
        """As the API shows it to its keeper, or None."""
        reply = memory.layer.keeper.api.get(f"/api/v1/memories/{memory.id}")
        assert reply.status_code in (200, 404)
        if reply.status_code == 200:
            return reply.json()
        return None

    def allow(self, memory, *statuses):
        """Where the manual leaves it to the product whether a memory takes one of these."""
        shown = self.shown(memory)
        if shown and shown["status"] in statuses:
            memory.move(shown["status"])

    def ids_in(self, layer, status):
        listed = layer.keeper.call("get", "memories", layer.named | {"status": status})
        return [memory["id"] for memory in listed["results"]]

    def newcomer(self, layer, status):
        """The id of the memory that a page has just made, if it made one."""
        return next((found for found in self.ids_in(layer, status) if not layer.find(found)), None)


class Reader:
    """An LLM that records what is stated, to replace rivals or be merged with less detail."""

    MOODS = {"busy": Raw(503), "refusing": Raw(401)}

    def __init__(self, server):
        self.mood = "working"
        self.proposals = {}  # By sentence, what it proposed to replace or merge each time.
        server.reset()
        server.default = self.reply

    def reply(self, request):
        if self.mood != "working":
            return self.MOODS[self.mood]
        said = request.turn["latest_message"].strip()
        if said in statements.PUBLIC.sentences:
            return facts(fact(said, said, layer="public", kind="claim"))
        if said not in statements.EVERY_SENTENCE:
            return facts()
        known = request.turn["known_memories"]
        rivals = [memory for memory in known if statements.are_rivals(memory["content"], said)]
        shorter = [memory for memory in known if statements.adds_a_detail(said, memory["content"])]
        self.proposals.setdefault(said, []).append([row["content"] for row in rivals + shorter])
        for action, named in [("replace", rivals), ("merge", shorter)]:
            if named:
                return facts(fact(said, said, action=action, ids=[row["id"] for row in named]))
        return facts(fact(said, said))
