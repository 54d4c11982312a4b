"""A file on its way from a request to the rows of an import, never whole in memory."""
