"""Markdown documents in a shared layer: from files to passages, and on to the next version."""
