"""Brings a file of memories or chats in: read, preview, run through the gate, undo."""
