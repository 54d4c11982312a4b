"""Reads times: `events` in a memory, and `periods` and the `past` in a question."""
