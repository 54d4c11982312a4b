"""Reads a person's Markdown and pasted prose as memories."""
