"""Loads tokenizers. A multilingual vocabulary takes 280 MB, so equal ones are shared."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer

# It is the last part of a saved tokenizer. Parsing it would hold up all threads for half a second.
VOCABULARY_STARTS = b',\n  "model": '
NO_VOCABULARY = {"type": "WordLevel", "vocab": {}, "unk_token": ""}

_first_with_vocabulary: dict[bytes, Tokenizer] = {}


def load(path: Path) -> Tokenizer:
    rules, found, vocabulary = path.read_bytes().partition(VOCABULARY_STARTS)
    if not found:
        return Tokenizer.from_file(str(path))
    digest = hashlib.sha256(vocabulary).digest()
    if digest in _first_with_vocabulary:
        return _with_vocabulary_of(_first_with_vocabulary[digest], json.loads(rules + b"}"))
    return _first_with_vocabulary.setdefault(digest, Tokenizer.from_file(str(path)))


def _with_vocabulary_of(other: Tokenizer, description: dict[str, Any]) -> Tokenizer:
    bare = description | {"model": NO_VOCABULARY, "added_tokens": []}
    tokenizer = Tokenizer.from_str(json.dumps(bare))
    tokenizer.model = other.model
    # These take their ids from the vocabulary, so they come after it.
    for token in description["added_tokens"]:
        del token["id"]
        tokenizer.add_tokens([AddedToken(**token)])
    return tokenizer
