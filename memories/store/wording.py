"""Cleans and checks a memory's words, the same for every door."""

from collections.abc import Iterable

from memories import limits
from memories.errors import RefusedError
from memories.language import secrets
from memories.language.messages import storable


def clean_content(text: str) -> str:
    # A mask can be longer than its secret, and what has been stored must always read back.
    length = len(text.replace(secrets.MASK, "*"))
    if length > limits.CONTENT_CHARS:
        raise RefusedError(
            f"A memory holds up to {limits.CONTENT_CHARS:,} characters, and this has {length:,}."
        )
    content = clean_text(text)
    if not content:
        raise RefusedError("A memory needs some text.")
    if secrets.is_only_a_secret(content):
        raise RefusedError("It is only a password or another secret, and those are never kept.")
    return content


def clean_title(text: str) -> str:
    title = " ".join(clean_text(text).split())
    if len(title) > limits.TITLE_CHARS:
        raise RefusedError(f"A title holds up to {limits.TITLE_CHARS} characters.")
    return title


def clean_tags(tags: Iterable[str]) -> list[str]:
    plain = (" ".join(clean_text(tag).casefold().lstrip("#").split()) for tag in tags)
    cleaned = list(dict.fromkeys(filter(None, plain)))
    if len(cleaned) > limits.TAGS or any(len(tag) > limits.TAG_CHARS for tag in cleaned):
        raise RefusedError(
            f"A memory has up to {limits.TAGS} tags, of up to {limits.TAG_CHARS} characters each."
        )
    return cleaned


def clean_kind(kind: str) -> str:
    return "_".join(storable(kind).casefold().replace("-", " ").split())


def clean_text(text: str) -> str:
    return secrets.mask(storable(text).replace("\r\n", "\n")).strip()


def united(*tag_lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(tag for tags in tag_lists for tag in tags))[: limits.TAGS]
