"""The same world, with teams.

Support is open, and Legal has chosen approval. None of the other roles is in either, but the owner
has left both and is in a closed team, and the outsider is in another. So every row of the table
also shows that such people get no team's text.
"""

from django.utils import timezone

from memories.curate import groups, teams
from memories.models import Review
from memoryhub.accounts.models import Service
from tests.memoryhub.roles.world import World
from tests.support import curation, importing
from tests.support.people import Person

# In all of Support's text, in Legal's, in what Legal does not or no longer hold, and in all of the
# closed team's.
OF_SUPPORT = "kilimanjaro"
OF_LEGAL = "serengeti"
NOT_OF_LEGAL = "ngorongoro"
CLOSED = "atlantis"


class WorldWithTeams(World):
    def __init__(self):
        super().__init__()
        self.support, self.legal, sales, closed = (
            groups.named(self.service, name, name.title())
            for name in ("support", "legal", "sales", "gone")
        )
        namesakes = groups.named(Service.objects.create(name="wiki"), "support", "Support")
        self.outsider.join(sales, is_moderator=True)
        self.owner.join(self.support, is_moderator=True).join(self.legal)
        self.member = self._joining("member", self.support)
        self.reader = self._joining("reader", self.legal)
        self.lead = self._joining("lead", self.support, self.legal, is_moderator=True)
        self._joining("namesake", namesakes)
        for name in ("member", "lead"):
            acting = self.headers["service"] | {"X-MemoryHub-User": name}
            self.headers[f"service for {name}"] = acting
        self.ids |= self._left_behind() | self._support() | self._legal() | self._closed(closed)
        self.ids["by_hand"] = teams.create(self.admin.caller, "Choir").pk
        # Last, or the worker would have run it.
        self.ids["running"] = importing.send(self.owner, "I carve spoons.")["id"]

    def _joining(self, name, *joined, **role):
        person = Person.named(name, service=joined[0].service, external_id=name)
        for team in joined:
            person.join(team, **role)
        assert person.namespace
        session = person.browser.cookies.output(attrs=[], header="")
        self.headers[name] = person.headers | {"Cookie": session}
        return person

    def _left_behind(self):
        """What the owner gave to Support, which has reworded it since they left."""
        owner = self.owner
        words = {"team": "support", "content": "The boat is blue."}
        shared = owner.call("post", f"memories/{self.ids['memory']}/share", words)["id"]
        written = owner.add(f"Parcels go to {OF_SUPPORT}.", team=self.support)["id"]
        row = f"The night shift eats at {OF_SUPPORT}."
        job = importing.bring(owner, row, layer="team", team="support")
        owner.user.memberships.filter(team__in=[self.support, self.legal]).delete()
        reworded = {"content": f"The boat lies at {OF_SUPPORT}."}
        self.member.call("patch", f"memories/{shared}", reworded)
        return {"shared": shared, "left_behind": written, "team_import": job["id"]}

    def _support(self):
        member = self.member

        def add(text):
            return member.add(f"{text} {OF_SUPPORT}.", team=self.support, tags=[OF_SUPPORT])["id"]

        note, other, removed = add("Refunds are paid from"), add("We hike up"), add("Bo flew to")
        member.call("patch", f"memories/{note}", {"content": f"Refunds go via {OF_SUPPORT}."})
        member.call("patch", f"memories/{other}", {"pinned": True})
        parts = [add("The printer is named"), add("Our coffee grows on")]
        merged = member.call("post", "memories/merge", {"ids": parts})
        link = member.call("post", "links", {"origin": note, "target": self._of_lead()})
        self.lead.call("patch", "policies/mine?layer=team&team=support", {"recall_k": 7})
        self.support.refresh_from_db()
        [own] = curation.keep(member, "I keep the spare key.")
        before = timezone.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        member.call("delete", f"memories/{removed}")
        return {
            "support": self.support.pk,
            "note": note,
            "other_note": other,
            "removed_note": removed,
            "merged_note": merged["id"],
            "team_link": link["id"],
            "team_profile": self.legal.policy_id,
            "team_copy": self.support.policy_id,
            "team_change": self.support.policy.changes.get().pk,
            "members_own": str(own.pk),
            "before_note": before,
        }

    def _of_lead(self):
        return self.lead.add(f"The server is called {OF_SUPPORT}.", team=self.support)["id"]

    def _legal(self):
        lead = self.lead
        teams.set_approval(lead.caller, self.legal, wanted=True)

        def add(person, text):
            return person.add(text, team=self.legal)["id"]

        rule = add(lead, f"Contracts are filed in {OF_LEGAL}.")
        other = add(lead, f"The notary has moved to {OF_LEGAL}.")
        removed = add(lead, f"We sued {NOT_OF_LEGAL}.")
        lead.call("post", "links", {"origin": rule, "target": removed})
        lead.call("delete", f"memories/{removed}")
        self.reader.call("post", f"memories/{other}/report", {"reason": f"Not {OF_LEGAL}."})
        text = f"# Fees in {OF_LEGAL}\n\nA contract costs more in {OF_LEGAL}."
        guide = importing.bring(lead, text, f"{OF_LEGAL}.md", layer="team", team="legal")
        return {
            "team_document": guide["documents"][0]["id"],
            "legal": self.legal.pk,
            "rule": rule,
            "other_rule": other,
            "removed_rule": removed,
            "proposal": add(self.reader, f"Patents lapse in {OF_LEGAL}."),
            "team_report": Review.objects.get(namespace=self.legal, kind=Review.Kind.REPORT).pk,
        }

    def _closed(self, team):
        self.owner.join(team, is_moderator=True)
        entry = self.owner.add(f"We were born in {CLOSED}.", team=team, pinned=True)["id"]
        groups.close(self.service, team.external_id)
        return {"closed": team.pk, "closed_note": entry}
