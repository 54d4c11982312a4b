from memories.models import lookups  # noqa: F401 (It registers them.)
from memories.models.briefing import Briefing
from memories.models.change import Change, Effect
from memories.models.decision import Decision, Outcome
from memories.models.document import Document
from memories.models.erased_suggestion import ErasedSuggestion
from memories.models.history import AuditEntry, Revision
from memories.models.imports import Arrival, Import, ImportFile, ImportRow
from memories.models.link import Descent, Link
from memories.models.llm import Endpoint, EndpointOptions, SiteSettings, TrackRecord
from memories.models.memory import ACCEPTED, LIVE, WAITING, Memory, Status, Usage
from memories.models.namespace import Namespace, Scope
from memories.models.review import Review
from memories.models.seconding import Seconding
from memories.models.source import UNFINISHED, Channel, Evidence, ForgottenChat, Progress, Source
from memories.models.submission import Submission
from memories.models.team import Membership, Team
from memories.models.waiting_file import Piece, WaitingFile, Withdrawal

__all__ = [
    "ACCEPTED",
    "LIVE",
    "UNFINISHED",
    "WAITING",
    "Arrival",
    "AuditEntry",
    "Briefing",
    "Change",
    "Channel",
    "Decision",
    "Descent",
    "Document",
    "Effect",
    "Endpoint",
    "EndpointOptions",
    "ErasedSuggestion",
    "Evidence",
    "ForgottenChat",
    "Import",
    "ImportFile",
    "ImportRow",
    "Link",
    "Membership",
    "Memory",
    "Namespace",
    "Outcome",
    "Piece",
    "Progress",
    "Review",
    "Revision",
    "Scope",
    "Seconding",
    "SiteSettings",
    "Source",
    "Status",
    "Submission",
    "Team",
    "TrackRecord",
    "Usage",
    "WaitingFile",
    "Withdrawal",
]
