from memories.models.history import AuditEntry, Decision, Outcome, Revision
from memories.models.imports import Import, ImportRow
from memories.models.llm import Endpoint, SiteSettings
from memories.models.memory import LIVE, Link, Memory, Status, Usage
from memories.models.namespace import Namespace, Scope
from memories.models.review import Review
from memories.models.source import UNFINISHED, Channel, Evidence, ForgottenChat, Progress, Source

__all__ = [
    "LIVE",
    "UNFINISHED",
    "AuditEntry",
    "Channel",
    "Decision",
    "Endpoint",
    "Evidence",
    "ForgottenChat",
    "Import",
    "ImportRow",
    "Link",
    "Memory",
    "Namespace",
    "Outcome",
    "Progress",
    "Review",
    "Revision",
    "Scope",
    "SiteSettings",
    "Source",
    "Status",
    "Usage",
]
