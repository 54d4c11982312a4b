"""A site that holds one of every kind of thing that a page can show."""

from datetime import timedelta
from itertools import count

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.auth.models import Group
from django.test import RequestFactory
from django.utils import timezone

from memories.access import Caller
from memories.curate import forget, groups, teams, upkeep
from memories.models import (
    Channel,
    Endpoint,
    Import,
    Link,
    Memory,
    Namespace,
    Progress,
    Review,
    Status,
)
from memories.store import gate
from memories.store.candidate import Candidate
from memoryhub.accounts import links
from memoryhub.accounts.models import Key, Service
from memoryhub.accounts.removal import delete_person
from policies.models import Layer, default_profile
from tests.support import curation, importing
from tests.support.people import Person

PAIRS = (Review.Kind.CONFLICT, Review.Kind.DUPLICATE)


class Specimens:
    """`keeper` is an admin, so that the admin site shows their personal layer too."""

    def __init__(self):
        self.numbers = count(1)
        self.keeper = Person.named("keeper", is_staff=True, is_superuser=True)
        self.moderator = Person.named("moderator")
        self.moderator.user.groups.add(Group.objects.get(name="Moderators"))
        self.service = Service.objects.create(name="chat")
        self.reader = Person(self.service.person("reader"), Key.objects.issue(self.service))
        self.newcomer = Person.named("newcomer")
        leaver = Person.named("leaver", is_staff=True, is_superuser=True)

        self._teams(leaver)
        forget.wipe(leaver.caller, leaver.caller.public)
        curation.skipped(self.keeper)
        for layer in Layer:
            self._memories(layer)
        self._suggestions()
        self._questions()
        self._changes()
        self._imports()
        self._turns()
        self._profiles()
        self._accounts()
        self._traces_of(leaver)
        delete_person(leaver.user)
        # Signed in now: a session made within a test would be undone with it.
        for person in (self.keeper, self.moderator, self.reader, self.newcomer):
            assert person.browser.session.session_key

    def add(self, layer, by=None, channel=Channel.PAGE, source=None, **fields):
        caller = (by or self.keeper).caller
        candidate = Candidate(
            f"Crate {next(self.numbers)} is on its shelf.", verbatim=True, **fields
        )
        namespace = caller.namespace({Layer.TEAM: self.team.key}.get(layer, layer))
        [result] = gate.admit(caller, namespace, [candidate], channel=channel, source=source)
        return result.memory

    def _teams(self, leaver):
        """`team` has chosen approval and has everything. The others are open, empty or closed."""
        self.team = groups.named(self.service, "stores", "Stores")
        for person in (self.keeper, self.reader, leaver):
            person.join(self.team)
        self.moderator.join(self.team, is_moderator=True)
        teams.set_approval(self.keeper.caller, self.team, wanted=True)
        forget.wipe(leaver.caller, self.team)
        self.add(Layer.TEAM, leaver)
        by_hand = teams.create(self.keeper.caller, "Stores")
        self.reader.join(by_hand)
        self.add(by_hand.key, self.reader)
        self.keeper.join(teams.create(self.keeper.caller, "Empty"))
        self.reader.join(groups.named(self.service, "gone", "Gone"))
        groups.close(self.service, "gone")

    def _memories(self, layer):
        call = self.keeper.call
        tomorrow = timezone.now() + timedelta(days=1)
        marks = {"pinned": True, "local_only": True, "scope": "folder:1", "expires_at": tomorrow}
        marked = self.add(layer, title="Crates", tags=["store room"], **marks)
        call("patch", f"memories/{marked.pk}", {"content": "Crates are on shelves.", "tags": []})
        call("post", f"memories/{marked.pk}/revisions/1/restore")
        for kind in (Link.Kind.RELATED, Link.Kind.CONFLICTS):
            call("post", "links", {"origin": marked.pk, "target": self.add(layer).pk, "kind": kind})
        call("patch", f"memories/{self.add(layer).pk}", {"status": "paused"})
        call("delete", f"memories/{self.add(layer).pk}")
        call("post", "forget", {"memory_ids": [self.add(layer).pk]})
        self.add(layer, replaces=[self.add(layer).pk])

        ended = self.add(layer, expires_at=tomorrow)
        Memory.objects.filter(pk=ended.pk).update(expires_at=timezone.now())
        upkeep.run()

        self._merge(layer)
        call("post", f"memories/{self._merge(layer)}/unmerge")
        restored = self._merge(layer)
        call("post", f"memories/{restored}/unmerge")
        call("post", f"memories/{restored}/restore")

    def _merge(self, layer):
        parts = [self.add(layer).pk, self.add(layer).pk]
        return self.keeper.call("post", "memories/merge", {"ids": parts})["id"]

    def _suggestions(self):
        """Of the reader's: one that waits, one for each decision, one deleted and one erased."""
        for layer, route in ((Layer.PUBLIC, "suggest"), (Layer.TEAM, "share")):
            entry = self.add(layer)
            decisions = {"approve": {}, "reject": {"reason": "No."}, "merge": {"into": entry.pk}}
            self._send(route)
            for decision, body in decisions.items():
                candidate = self._send(route)
                self.moderator.call("post", f"moderation/candidates/{candidate}/{decision}", body)
            self.moderator.call("delete", f"memories/{self._send(route)}")
            self.moderator.call("post", "forget", {"memory_ids": [self._send(route)]})

    def _send(self, route):
        own = self.add(Layer.PERSONAL, self.reader)
        return self.reader.call("post", f"memories/{own.pk}/{route}", {"team": "chat/stores"})["id"]

    def _questions(self):
        curation.unsure(self.keeper)
        curation.shareable(self.keeper)
        self.keeper.say("Remember for the Empty team that the van is serviced in March.")
        for kind in (Review.Kind.RETIRE, Review.Kind.STALE):
            for memory in (self.add(Layer.PERSONAL), self._without_sources()):
                memory.namespace.reviews.create(kind=kind, memory=memory, note="It has moved.")
        for layer in Layer:
            for kind in PAIRS:
                older = self.add(layer)
                older.namespace.reviews.create(kind=kind, memory=self.add(layer), other=older)
        for reported in (self.add(Layer.PUBLIC), self.add(Layer.TEAM)):
            self.reader.call("post", f"memories/{reported.pk}/report", {"reason": "It has moved."})

    def _changes(self):
        """Of each kind one that stands and one that is undone, and one whose past is erased."""
        call = self.keeper.call

        def learn(**fields):
            return self.add(Layer.PERSONAL, channel=Channel.CHAT, quote="It has moved.", **fields)

        def reword():
            content = f"Crate {next(self.numbers)} is empty."
            call("patch", f"memories/{learn().pk}", {"content": content})

        def replace():
            learn(replaces=[learn().pk])

        def remove():
            call("delete", f"memories/{learn().pk}")

        for change in (learn, reword, replace, remove):
            change()
            change()
            call("post", f"changes/{self.keeper.namespace.changes.first().pk}/undo")
        erased = learn()
        learn(replaces=[erased.pk])
        call("post", "forget", {"memory_ids": [erased.pk]})

    def _without_sources(self):
        """Forgetting takes sources away, so no page may count on there being one."""
        memory = self.add(Layer.PERSONAL)
        memory.evidence.all().delete()
        return memory

    def _imports(self):
        self.add(Layer.PERSONAL, self.reader, title="Crates", tags=["store"], pinned=True)
        files = {
            Import.Format.EXPORT: ("export.json", importing.exported(self.reader)),
            Import.Format.CHATS: ("chats.json", [importing.chat("Remember that I keep bees.")]),
            Import.Format.JSON: ("list.json", [{"content": "I sail."}, {"content": ""}]),
            Import.Format.CSV: ("sheet.csv", "content,date\nI ski.,2024-03-01\nI ski.,\nI run.,x"),
            Import.Format.TEXT: ("notes.txt", "I play the oboe."),
        }
        stages = {}
        for stage in Import.Stage:
            for name, content in files.values():
                stages[self._import(stage, content, name)] = stage
            stages[self._import(stage, "Tea is a drink.", "all.txt", layer="public")] = stage
            in_team = {"layer": "team", "team": "chat/stores"}
            stages[self._import(stage, "Tea is a drink.", "ours.txt", **in_team)] = stage
            note = (f"# Shelves\n\nThis shelf is {stage}.", f"{stage}.md")
            stages[self._import(stage, *note, layer="public")] = stage
        self._changed_document()
        # Last, or the worker would have run them.
        for pk, stage in stages.items():
            if stage in (Import.Stage.QUEUED, Import.Stage.RUNNING, Import.Stage.PAUSED):
                Import.objects.filter(pk=pk).update(status=stage)
            elif stage == Import.Stage.FAILED:
                Import.objects.filter(pk=pk).update(status=stage, error="The disk is full.")
        importing.send(self.keeper, "[]", "refused.json", background=True)
        importing.read_files()
        importing.send(self.keeper, "I play the oboe.", "waiting.txt", background=True)

    def _changed_document(self):
        """Its next version, once as a preview and once imported, which makes that one stale."""
        first = "# Store\n## Keys\nAsk at the desk.\n## Hours\nUntil five.\n## Pets\nNo dogs."
        second = "# Store\n## Keys\nAsk at the gate.\n## Hours\nUntil six.\n## Bins\nOn Mondays."
        self._import(Import.Stage.DONE, first, "store.md", layer="public")
        edited = Memory.objects.get(section="Store › Keys")
        self.keeper.call("patch", f"memories/{edited.pk}", {"content": "Ask the porter."})
        self._import(Import.Stage.PREVIEW, second, "store.md", layer="public")
        self._import(Import.Stage.DONE, second, "store.md", layer="public")
        both = importing.zipped({"store.md": first, "plan.png": b"\x89PNG"})
        self._import(Import.Stage.PREVIEW, both, "store.zip", layer="public")

    def _import(self, stage, content, name, **options):
        if stage not in (Import.Stage.DONE, Import.Stage.UNDONE):
            return importing.send(self.keeper, content, name, preview=True, **options)["id"]
        job = importing.bring(self.keeper, content, name, **options)
        if stage == Import.Stage.UNDONE:
            importing.undo(self.keeper, job)
        return job["id"]

    def _turns(self):
        sources = self.keeper.namespace.sources
        for channel in Channel:
            read = sources.create(
                external_id=channel, channel=channel, model="llama", status=Progress.DONE
            )
            self.add(Layer.PERSONAL, channel=channel, source=read, quote="It is on its shelf.")
            failed = curation.failure(self.keeper)
            sources.filter(pk=failed.pk).update(channel=channel)
        for status in (Progress.QUEUED, Progress.RUNNING):
            sources.filter(pk=curation.failure(self.keeper).pk).update(status=status)
        self.keeper.call("post", "forget", {"source_ids": ["never sent"]})

    def _profiles(self):
        call = self.keeper.call
        for layer in Layer:
            pk = call("post", "policies", {"name": f"Strict {layer}", "layer": layer})["id"]
            call(
                "patch", f"policies/{pk}", {"name": f"Tight {layer}", "allowed_kinds": ["pattern"]}
            )
            call("post", f"policies/{pk}/reset")
        self.reader.call("patch", "policies/mine", {"recall_k": 9})
        self.moderator.call("patch", "policies/mine?layer=team&team=stores", {"recall_k": 9})
        # The moderator's own copy rests under a profile that has been locked since.
        locked = call("post", "policies", {"name": "Locked", "layer": Layer.PERSONAL})["id"]
        call("post", f"policies/{locked}/assign", {"namespace_id": self.moderator.namespace.pk})
        self.moderator.call("patch", "policies/mine", {"recall_k": 9})
        call("patch", f"policies/{locked}", {"tunable": False})

    def _accounts(self):
        Namespace.objects.personal(self.service.person("scout", is_agent=True).pk)
        self.service.person("never seen")
        Person.named("switched off", is_active=False).user.keys.revoke()
        namespace = self.keeper.namespace
        namespace.scopes.create(name="folder:1", label="Folder: Work", apart=True)
        namespace.scopes.create(name="model:llama")
        # The site's, the service's and a person's. No page calls one.
        for holder in ({}, {"service": self.service}, {"namespace": namespace}):
            endpoint = Endpoint(url="https://llm.example/v1", model="small", **holder)
            endpoint.key = "not-real"
            endpoint.save()
        visit = {"username": "nobody", "ip_address": "127.0.0.1", "path_info": "/signin"}
        AccessAttempt.objects.create(failures_since_start=1, **visit)
        AccessLog.objects.create(**visit)
        AccessFailureLog.objects.create(**visit)

    def _traces_of(self, leaver):
        """What stays of someone who is then deleted."""
        entry = self.add(Layer.PUBLIC, leaver)
        leaver.call("patch", f"memories/{entry.pk}", {"title": "Crates"})
        leaver.call("post", f"memories/{entry.pk}/report", {"reason": "It has moved."})
        leaver.call("patch", f"policies/{default_profile('public').pk}", {"recall_k": 4})
        self.add(Layer.PUBLIC, leaver, status=Status.PENDING)
        # A service can suggest in nobody's name.
        nobody = Caller(None, self.service)
        gate.admit(nobody, nobody.public, [Candidate("Lemurs are primates.")])

    def sign_in_link(self):
        caller = Caller(self.reader.user, self.service)
        return links.issue(caller, RequestFactory().get("/"))
