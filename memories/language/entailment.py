"""Whether one statement follows from another, or contradicts it."""

import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from memories.language import speaker
from memories.language.runtime.onnx_model import OnnxModel, fetched

READ_CHARS = 500


_loading = threading.Lock()


class Judgement(NamedTuple):
    entailment: float
    contradiction: float


def judge(premise: str, hypothesis: str) -> Judgement:
    premise, hypothesis = speaker.by_name(premise[: READ_CHARS * 2], hypothesis[: READ_CHARS * 2])
    return judge_as_written(premise, hypothesis)


def judge_as_written(premise: str, hypothesis: str) -> Judgement:
    model = load()
    [chances] = model([(premise, hypothesis)])
    return Judgement(*chances.tolist())


def can_read(*texts: str) -> bool:
    """The model reads only the start of a long text."""
    return all(len(text) <= READ_CHARS for text in texts)


def load() -> OnnxModel:
    with _loading:
        return _load(settings.ENTAILMENT_MODEL)


@cache
def _load(name: str) -> OnnxModel:
    return OnnxModel(fetched(name, _export))


def _export(name: str, folder: Path) -> None:
    from memories.language.runtime.export import export_entailment

    export_entailment(name, folder)
