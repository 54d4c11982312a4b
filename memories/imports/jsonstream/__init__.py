"""Reads JSON of any size in flat memory. Readers use `items.py`."""
