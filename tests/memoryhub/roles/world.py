"""Who calls, and the things that the table's rows name."""

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.test import RequestFactory
from django.utils import timezone

from memories.access import Caller
from memories.models import Memory, Review
from memoryhub.accounts import links
from memoryhub.accounts.models import Key, Service
from policies.models import default_profile
from tests.support import curation, importing
from tests.support.people import Person

PASSWORD = "correct horse"
# In all of the owner's personal text, and in what they suggested that still waits.
PRIVATE = "zanzibar"
UNAPPROVED = "madagascar"


class World:
    def __init__(self):
        self.service = Service.objects.create(name="chat")
        self.service_key = Key.objects.issue(self.service)
        self.owner = self._person("owner")
        self.outsider = self._person("outsider")
        self.moderator = self._person("moderator")
        self.moderator.user.groups.add(Group.objects.get(name="Moderators"))
        self.admin = self._person("admin", is_staff=True, is_superuser=True)
        self.headers = self._headers()
        self.ids = self._personal() | self._public() | self._of_the_site()
        # Last, so that an undo of all that was done since has only these two to bring back.
        self.ids["before"] = timezone.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        self.owner.call("delete", f"memories/{self.ids['trashed']}")
        self.moderator.call("delete", f"memories/{self.ids['removed_entry']}")

    def _person(self, name, **fields):
        """One whom the service knows, and who also has a password and a key of their own."""
        person = Person.named(name, service=self.service, external_id=name, **fields)
        # So that an act on one's own layer has something to change, whoever does it.
        person.call("patch", "policies/mine", {"recall_k": 7})
        curation.failure(person, "I row on Sundays.")
        person.namespace.sources.create(external_id="openwebui:1", chat_id="chat-1", status="done")
        return person

    def _headers(self):
        as_service = {"Authorization": f"Bearer {self.service_key}"}
        headers = {
            "anonymous": {},
            "service": as_service,
            "service for owner": as_service | {"X-MemoryHub-User": "owner"},
            "service for admin": as_service | {"X-MemoryHub-User": "admin"},
        }
        for person in (self.owner, self.outsider, self.moderator, self.admin):
            session = person.browser.cookies.output(attrs=[], header="")
            headers[person.user.username] = person.headers | {"Cookie": session}
        return headers

    def _personal(self):
        owner = self.owner

        def keep(*texts):
            kept = curation.keep(owner, *(f"{text} {PRIVATE}." for text in texts), tags=[PRIVATE])
            return [str(memory.pk) for memory in kept]

        def send(text, **options):
            return importing.send(owner, f"{text} {PRIVATE}.", f"{PRIVATE}.txt", **options)["id"]

        skipped = curation.skipped(owner, f"I buy cloves from {PRIVATE}.")
        memory, other, linked = keep("I was born near", "I fish off", "My tailor is from")
        owner.call("patch", f"memories/{memory}", {"content": f"I was born in {PRIVATE}."})
        [trashed] = keep("I lost a hat in")
        parts = keep("I dive at", "I snorkel at")
        merged = owner.call("post", "memories/merge", {"ids": parts})
        imported = send("I sail to")
        importing.work()
        [reworded] = keep("I paddle round")
        owner.call("patch", f"memories/{reworded}", {"content": f"I row round {PRIVATE}."})
        owner.namespace.scopes.create(name="folder:1", label=PRIVATE)
        return {
            "memory": memory,
            "other": other,
            "trashed": trashed,
            "merged": merged["id"],
            "recent_change": owner.namespace.changes.first().pk,
            "link": owner.call("post", "links", {"origin": memory, "target": linked})["id"],
            "question": curation.unsure(owner, f"I may move to {PRIVATE}.").pk,
            "turn": curation.failure(owner, f"My aunt lives in {PRIVATE}.").pk,
            "skipped": skipped.pk,
            "imported": imported,
            "preview": send("I paint the doors of", preview=True),
            "key": owner.user.keys.get().pk,
            "owner": owner.user.pk,
            "namespace": owner.namespace.pk,
            "own_copy": owner.namespace.policy_id,
            "own_change": owner.namespace.policy.changes.get().pk,
        }

    def _public(self):
        moderator = self.moderator

        def add(text):
            return moderator.add(text, "public")["id"]

        entry = add("A fathom is about six feet.")
        moderator.call("patch", f"memories/{entry}", {"content": "A fathom is six feet."})
        other = add("Saffron comes from a crocus.")
        linked = add("Jupiter is the largest planet.")
        removed = add("Pluto was found in 1930.")
        parts = [add("Copper conducts heat."), add("Bees make wax.")]
        merged = moderator.call("post", "memories/merge", {"ids": parts})
        link = moderator.call("post", "links", {"origin": entry, "target": linked})
        self.outsider.call("post", f"memories/{linked}/report", {"reason": "Says who?"})
        guide = importing.bring(moderator, "Tides turn twice a day.", "tides.md", layer="public")
        decided = self.outsider.add("Owls hunt at night.", "public")["id"]
        moderator.call("post", f"moderation/candidates/{decided}/approve")
        return {
            "decided": decided,
            "document": guide["documents"][0]["id"],
            "entry": entry,
            "other_entry": other,
            "removed_entry": removed,
            "merged_entry": merged["id"],
            "public_link": link["id"],
            "candidate": self.owner.add(f"Lemurs live in {UNAPPROVED}.", "public")["id"],
            "report": Review.objects.get(kind=Review.Kind.REPORT).pk,
        }

    def _of_the_site(self):
        profile = self.admin.call("post", "policies", {"name": "Strict", "layer": "personal"})["id"]
        self.admin.call("patch", f"policies/{profile}", {"recall_k": 1})
        guest = Caller(self.service.person("guest"), self.service)
        sign_in_link = links.issue(guest, RequestFactory().get("/"))
        attempt = AccessAttempt.objects.create(username="nobody", failures_since_start=1)
        return {
            "profile": profile,
            "change": self.admin.call("get", f"policies/{profile}/history")["results"][0]["id"],
            "default_profile": default_profile("personal").pk,
            "token": sign_in_link.rpartition("/")[2],
            "service": self.service.pk,
            "unused_service": Service.objects.create(name="unused").pk,
            "service_key": self.service.keys.get().pk,
            "group": Group.objects.get(name="Moderators").pk,
            "attempt": attempt.pk,
            "access": AccessLog.objects.create(username="nobody").pk,
            "failure": AccessFailureLog.objects.create(username="nobody").pk,
            "memory_type": ContentType.objects.get_for_model(Memory).pk,
        }
