"""MemoryHub's own file of memories: writes it, and restores what it holds."""
