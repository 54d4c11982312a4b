from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from memories.errors import ForbiddenError, NotFoundError, RefusedError


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Makes what the domain refuses an error of the form, to be shown with what was typed."""
    try:
        yield
    except (ForbiddenError, NotFoundError):
        raise
    except RefusedError as error:
        form.add_error(None, str(error))
