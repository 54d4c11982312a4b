"""What memories are found by: their indexes, and the SQL that reads them."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
