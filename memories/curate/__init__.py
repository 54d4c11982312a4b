"""What people do to memories: browse, edit, merge, review, moderate, tune and forget."""

from memories import aliases

__getattr__ = aliases.released_names(__name__)
