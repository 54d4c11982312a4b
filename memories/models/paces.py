"""How long something has lately taken, for the models that have a `pace`."""

from django.db.models import Expression, F, Value
from django.db.models.functions import Coalesce

# About the last ten count, so that a slow first one, which loads a model, is soon forgotten.
WEIGHT = 0.1


def pace_after(seconds: float) -> Expression:
    """The new value of `pace`, for an update."""
    return Coalesce(F("pace") * (1 - WEIGHT) + seconds * WEIGHT, Value(seconds))
