"""These run inside Open WebUI. Each stands alone, and imports nothing of MemoryHub."""
