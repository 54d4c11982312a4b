from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from memories.errors import ConflictError, ForbiddenError, NotFoundError, RefusedError
from memories.models import Memory
from memories.pages.telling import named


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Makes what the domain refuses an error of the form, to be shown with what was typed."""
    try:
        yield
    except (ForbiddenError, NotFoundError):
        raise
    except RefusedError as error:
        form.add_error(None, str(error))


@contextmanager
def refusals_about(memory: Memory) -> Iterator[None]:
    """Names the memory, since its row may be gone by the time that the message is read."""
    try:
        yield
    except ConflictError as error:
        raise ConflictError(f"{named(memory)}: {error}") from None
