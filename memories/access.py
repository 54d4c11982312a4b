"""Who is calling, what their role is in a namespace, and what that role lets them do.

Whatever no role grants is denied. A new layer needs its role in `Caller.role_in` and in RIGHTS,
and its namespaces in NAMESPACES.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from memories.errors import ForbiddenError, NoPersonError, NotFoundError, RefusedError
from memories.models import Memory, Namespace, Status, Team, rows
from memories.models.team import TeamQuerySet
from policies.models import Layer, PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import Service, User

PERSON_HEADER = "X-MemoryHub-User"

NAMESPACE = rows.Columns(Namespace, "namespace")
POLICY = rows.Columns(PolicyProfile, "policy")
ORIGINAL = rows.Columns(PolicyProfile, "original")  # Which `in_force` looks at, for a tuned copy.
NAMESPACES = f"""
    SELECT {NAMESPACE}, moderates, {POLICY}, {ORIGINAL} FROM (
        SELECT id, false FROM memories_namespace WHERE layer = '{Layer.PUBLIC}'
        UNION ALL SELECT id, false FROM memories_namespace WHERE owner_id = %(owner)s
        UNION ALL SELECT team_id, is_moderator FROM memories_membership WHERE person_id = %(owner)s
    ) reached (id, moderates)
    JOIN memories_namespace namespace ON namespace.id = reached.id AND closed_at IS NULL
    JOIN policies_policyprofile policy ON policy.id = namespace.policy_id
    LEFT JOIN policies_policyprofile original ON original.id = policy.copy_of_id
"""


class Right(Enum):
    READ = auto()  # The active memories, and one's own suggestions.
    SUGGEST = auto()  # Add what then waits for a decision.
    INSPECT = auto()  # Memories of every status, their history, the questions, the export.
    CHANGE = auto()  # Add, edit, decide and trash.
    WIPE = auto()
    ERASE = auto()  # For good, also what others wrote.
    MANAGE = auto()  # Tune its policy and, in a team, choose approval.


class Role(Enum):
    OUTSIDER = auto()
    # In a personal namespace:
    OWNER = auto()
    CARETAKER = auto()  # An admin, who can erase it unseen. Also in a team that they are not in.
    OVERSEER = auto()  # An admin, in the admin site, where ADMINS_READ_PERSONAL is on.
    # In the public one:
    READER = auto()
    MODERATOR = auto()
    ADMIN = auto()
    # In a team. Where it has chosen approval, a member is a reader.
    MEMBER = auto()
    TEAM_MODERATOR = auto()


RIGHTS: dict[Role, set[Right]] = {
    Role.OUTSIDER: set(),
    Role.OWNER: set(Right),
    Role.CARETAKER: {Right.WIPE},
    Role.OVERSEER: set(Right),
    Role.READER: {Right.READ, Right.SUGGEST},
    Role.MODERATOR: {Right.READ, Right.SUGGEST, Right.INSPECT, Right.CHANGE, Right.ERASE},
    Role.ADMIN: set(Right),
    Role.MEMBER: {Right.READ, Right.SUGGEST, Right.INSPECT, Right.CHANGE},
    Role.TEAM_MODERATOR: set(Right),
}
ONLY_MODERATORS = "Only moderators can do this."
ONLY_ADMINS = "Only admins can do this."
ONLY_TEAM_MODERATORS = "Only the team's moderators can do this."
NO_SUCH_TEAM = "There is no such team, or you are not in it."


@dataclass
class Caller:
    person: "User | None"
    service: "Service | None" = None  # Set when a service key acts for the person.
    in_admin: bool = False

    def role_in(self, namespace: Namespace) -> Role:
        if namespace.is_personal:
            return self._personal_role(namespace)
        if namespace.is_public:
            return self._public_role()
        if namespace.is_team:
            return self._team_role(namespace)
        return Role.OUTSIDER

    def _personal_role(self, namespace: Namespace) -> Role:
        if self.person and namespace.owner_id == self.person.pk:
            return Role.OWNER
        if self.reads_everyone:
            return Role.OVERSEER
        if self.is_admin:
            return Role.CARETAKER
        return Role.OUTSIDER

    def _public_role(self) -> Role:
        if self.is_admin:
            return Role.ADMIN
        if self.is_moderator:
            return Role.MODERATOR
        return Role.READER

    def _team_role(self, team: Namespace) -> Role:
        joined = self.namespaces.get(team.key)
        if not joined and self.is_admin:
            return Role.CARETAKER
        if not joined:
            return Role.OUTSIDER
        # As in the public layer, a service can't use the powers of the person it acts for.
        if self.is_admin or (self.moderates(joined) and not self.service):
            return Role.TEAM_MODERATOR
        if joined.approval:
            return Role.READER
        return Role.MEMBER

    def moderates(self, team: Namespace) -> bool:
        return (team, True) in self._reached

    def may(self, right: Right, namespace: Namespace) -> bool:
        return right in RIGHTS[self.role_in(namespace)]

    def require(self, right: Right, namespace: Namespace) -> None:
        if self.may(right, namespace):
            return
        if not self.may(Right.READ, namespace):
            raise NotFoundError("There is no such namespace.")
        if namespace.is_team:
            raise ForbiddenError(ONLY_TEAM_MODERATORS)
        if right in (Right.WIPE, Right.MANAGE):
            raise ForbiddenError(ONLY_ADMINS)
        raise ForbiddenError(ONLY_MODERATORS)

    @cached_property
    def is_moderator(self) -> bool:
        return bool(self.person and not self.service and self.person.has_perm("memories.moderate"))

    @property
    def is_admin(self) -> bool:
        return bool(self.person and not self.service and self.person.is_superuser)

    @property
    def reads_everyone(self) -> bool:
        return self.in_admin and self.is_admin and settings.ADMINS_READ_PERSONAL

    def require_moderator(self) -> None:
        if not self.is_moderator:
            raise ForbiddenError(ONLY_MODERATORS)

    def require_admin(self) -> None:
        if not self.is_admin:
            raise ForbiddenError(ONLY_ADMINS)

    @cached_property
    def _reached(self) -> list[tuple[Namespace, bool]]:
        """Each with whether they are a moderator of that team."""
        found = []
        policies: dict[int, PolicyProfile] = {}  # Most teams follow the same one.
        for row in rows.fetch_prepared(NAMESPACES, {"owner": self.person and self.person.pk}):
            namespace = NAMESPACE.take(row)
            found.append((namespace, next(row)))
            if namespace.policy_id not in policies:
                policy = policies[namespace.policy_id] = POLICY.take(row)
                policy.copy_of = ORIGINAL.take_if_joined(row)
            namespace.policy = policies[namespace.policy_id]
        return found

    @cached_property
    def namespaces(self) -> dict[str, Namespace]:
        """By `Namespace.key`: the public one and, if there is a person, theirs and their teams."""
        found = {namespace.key: namespace for namespace, _ in self._reached}
        if self.person and Layer.PERSONAL not in found:
            found[Layer.PERSONAL] = Namespace.objects.personal(self.person.pk)
        return found

    @property
    def teams(self) -> list[Namespace]:
        teams = [namespace for namespace in self.namespaces.values() if namespace.is_team]
        return sorted(teams, key=lambda team: (team.name.casefold(), team.pk))

    def team(self, team_id: str) -> Namespace:
        """By its service's id for it, or as "service/id". An admin also finds others' teams."""
        named = [team for team in self.teams if team.external_id == team_id]
        if not named:
            named = list(self._teams_known().answering_to(team_id))
        home = self.person and self.person.service_id
        at_home = [team for team in named if home and team.service_id == home]
        if not named:
            raise NotFoundError(NO_SUCH_TEAM)
        if len(named) > 1 and not at_home:
            choices = ", ".join(sorted(team.full_id for team in named))
            raise RefusedError(f"Several teams have this id. Name one of these: {choices}.")
        found = (at_home or named)[0]
        return self.namespaces.get(found.key, found)

    def _teams_known(self) -> TeamQuerySet:
        if self.is_admin:
            return Team.objects.get_queryset()
        return Team.objects.get_queryset().filter(pk__in=[team.pk for team in self.teams])

    def namespaces_with(self, right: Right) -> list[Namespace]:
        return [namespace for namespace in self.namespaces.values() if self.may(right, namespace)]

    def namespace(self, layer: str) -> Namespace:
        """`layer` is a `Namespace.key`."""
        if layer in self.namespaces:
            return self.namespaces[layer]
        if layer == Layer.PERSONAL:
            raise NoPersonError(
                "A service key has no personal layer. "
                f"Name the person in the {PERSON_HEADER} header."
            )
        raise NotFoundError(NO_SUCH_TEAM)

    @property
    def personal(self) -> Namespace:
        return self.namespace(Layer.PERSONAL)

    @property
    def public(self) -> Namespace:
        return self.namespace(Layer.PUBLIC)

    def shared_layer(self, **holding: object) -> Namespace:
        """Their team that holds this row or, failing that, the public layer."""
        holder = Namespace.objects.filter(**holding).first()
        if holder and holder.is_team and holder.key in self.namespaces:
            return self.namespaces[holder.key]
        return self.public

    def memories(self) -> QuerySet[Memory]:
        """All that they may see. Every read of a memory starts here."""
        readable = Q(status=Status.ACTIVE)
        if self.person:
            readable |= Q(author=self.person, status__in=[Status.PENDING, Status.REJECTED])
        visible = Q(namespace__in=self.namespaces_with(Right.INSPECT))
        visible |= Q(namespace__in=self.namespaces_with(Right.READ)) & readable
        if self.reads_everyone:
            visible |= Q(namespace__layer=Layer.PERSONAL)
        return Memory.objects.select_related("namespace").filter(visible)

    def memory(self, memory_id: UUID | str) -> Memory:
        try:
            return self.memories().get(pk=memory_id)
        except Memory.DoesNotExist:
            raise NotFoundError("There is no such memory.") from None

    def may_change(self, memory: Memory) -> bool:
        return self.may(Right.CHANGE, memory.namespace)

    @contextmanager
    def changing(self, memory_id: UUID | str) -> Iterator[Memory]:
        """The memory as it stands once its namespace is locked."""
        with transaction.atomic():
            memory = self.memory(memory_id)
            if memory.namespace.is_team:
                self.require(Right.CHANGE, memory.namespace)
            if not self.may_change(memory):
                raise ForbiddenError("Only moderators can change the public layer.")
            memory.namespace.lock()
            yield self.memory(memory_id)
