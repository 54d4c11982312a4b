"""From a message to the block of memories that its model is given. It changes no memory."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
