"""Working with text: the local models, words, sentences and secrets. It needs no database."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
