"""The formats that can be imported, in the order in which they are tried."""

from memories.imports.readers import json_list, memoryhub, openwebui_chats, sheet, text

READERS = (
    memoryhub.READER,
    openwebui_chats.READER,
    # These take nearly any file, so they come last.
    json_list.READER,
    sheet.READER,
    text.READER,
)
