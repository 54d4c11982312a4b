from django.contrib.admin.models import LogEntry
from django.db import transaction

from memories.curate import forget
from memories.models import AuditEntry, Document, Namespace, Revision
from memoryhub.accounts.models import User
from policies.models import PolicyChange

# What records a person's acts, and outlives them.
RECORDS = {
    Revision: "actor",
    AuditEntry: "actor",
    PolicyChange: "actor",
    Document: "imported_by",
    LogEntry: "user",
}


@transaction.atomic
def delete_person(person: User) -> None:
    """Erases their layer first: a deletion's cascade would miss their unapproved suggestions."""
    namespace = Namespace.objects.personal(person.pk)
    forget.erase_namespace(namespace)
    policy = namespace.policy
    _take_name_off_acts(person)
    person.delete()
    if policy.copy_of_id:
        policy.delete()


def _take_name_off_acts(person: User) -> None:
    """With no actor they would pass for MemoryHub's, and the admin's log would lose them."""
    for model, field in RECORDS.items():
        theirs = model._base_manager.filter(**{field: person})
        if theirs.exists():
            theirs.update(**{field: User.objects.stand_in()})
