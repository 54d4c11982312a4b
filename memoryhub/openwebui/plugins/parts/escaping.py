"""Keeps a memory's text from being taken for markup."""

import re


def plain(text: str) -> str:
    """The dialog renders Markdown, in which a backslash before a bracket starts a formula."""
    one_line = " ".join(text.split())
    return re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", one_line)
