"""Accepts turns, and works through them in the order said."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
