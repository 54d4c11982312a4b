"""The JSON API under /api/v1: thin doors onto the domain's functions."""
