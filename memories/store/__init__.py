"""Writes memories: the gate, the life cycle, history and what came from what."""
