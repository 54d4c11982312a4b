"""Imported chats: their shape, which are read, and what reading them will come to."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
