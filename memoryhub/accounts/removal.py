from django.db import transaction

from memories.curate import forget
from memories.models import Namespace
from memoryhub.accounts.models import User


@transaction.atomic
def delete_person(person: User) -> None:
    """Erases their layer first: a deletion's cascade would miss their unapproved suggestions."""
    namespace = Namespace.objects.personal(person.pk)
    forget.erase_namespace(namespace)
    policy = namespace.policy
    person.delete()
    if policy.copy_of_id:
        policy.delete()
