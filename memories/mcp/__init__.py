"""The memory tools over the Model Context Protocol, at /mcp."""
