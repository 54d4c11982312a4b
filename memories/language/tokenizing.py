"""Loads tokenizers. A multilingual vocabulary takes 280 MB, so equal ones are shared."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer

NO_VOCABULARY = {"type": "WordLevel", "vocab": {}, "unk_token": ""}

_first_with_vocabulary: dict[bytes, Tokenizer] = {}


def load(path: Path) -> Tokenizer:
    description = json.loads(path.read_bytes())
    digest = hashlib.sha256(json.dumps(description.pop("model")).encode()).digest()
    if digest in _first_with_vocabulary:
        return _with_vocabulary_of(_first_with_vocabulary[digest], description)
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
