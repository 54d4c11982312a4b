"""What `plugin.py` copies into the plugins. Import their names with `from … import`."""
