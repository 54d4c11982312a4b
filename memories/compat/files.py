"""Released names of `memories.imports.files`."""

import regex

JSON_START = regex.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))')
NOT_SPACE = regex.compile(r"\S")
FENCED = regex.compile(r"(\s*)```\w*+(.*\n)```\s*", regex.DOTALL)
LINES_PER_ROW = 3
LISTS = ("results", "memories", "items", "data", "chats")
