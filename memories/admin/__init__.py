"""The Django admin. It writes through the domain's functions, and reads what the caller may see."""

from memories.admin import links, llm, memories, namespaces, policies, teams  # noqa: F401
