"""Why a sign-in did not happen."""

from memories.errors import ForbiddenError, RefusedError, UnavailableError


class ProviderError(UnavailableError):
    """Its message is for the operator, in the log or from `doctor`."""


class StaleError(RefusedError):
    def __init__(self) -> None:
        super().__init__("This sign-in is too old, was used already, or began in another browser.")


class CancelledError(ForbiddenError):
    def __init__(self) -> None:
        super().__init__("The sign-in was cancelled, or your account may not use MemoryHub.")
