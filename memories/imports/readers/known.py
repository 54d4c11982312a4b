"""The formats that can be imported, in the order in which they are tried."""

from memories.imports.readers import (
    chatgpt_chats,
    chatgpt_memories,
    chatgpt_memory_file,
    claude_chats,
    claude_memories,
    claude_summary,
    gemini_chats,
    json_list,
    mcp_graph,
    mem0,
    memoryhub,
    openmemory,
    openwebui_chats,
    personal_notes,
    sheet,
    text,
)

READERS = (
    openmemory.READER,  # First, since one of its files is packed, and no text.
    memoryhub.READER,
    chatgpt_chats.READER,
    claude_chats.READER,
    gemini_chats.READER,
    openwebui_chats.READER,
    claude_memories.READER,
    mcp_graph.READER,
    mem0.READER,
    chatgpt_memory_file.READER,
    chatgpt_memories.READER,
    claude_summary.READER,
    # These take nearly any file, so they come last.
    json_list.READER,
    sheet.READER,
    personal_notes.READER,
    text.READER,
)
