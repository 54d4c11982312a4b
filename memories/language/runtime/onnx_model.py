"""Runs a model that was exported to int8 ONNX, without loading PyTorch."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from django.conf import settings
from tokenizers import Encoding

from memories.language import disk_cache
from memories.language.runtime import tokenizing
from memories.language.vectors import Vector

Text = str | tuple[str, str]

THREADS = min(os.cpu_count() or 1, 4)
BATCH = 16
LARGE_RUN_TOKENS = 512
INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


def folder_of(name: str) -> Path:
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return settings.CACHE_DIR / "models" / f"{Path(name).name}-{digest}"


def fetched(name: str, export: Callable[[str, Path], None]) -> Path:
    """The model's folder, which `export` fills the first time."""

    def fill(draft: Path) -> None:
        draft.mkdir(exist_ok=True)
        export(name, draft)

    return disk_cache.made(folder_of(name), fill)


class OnnxModel:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Requests bring their own parallelism, and with no threads of its own the session survives
        # gunicorn's fork.
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, ["CPUExecutionProvider"]
        )
        self.inputs = [node.name for node in self.session.get_inputs()]
        self.tokenizer = tokenizing.load(folder / "tokenizer.json")

    def __call__(self, texts: Sequence[Text]) -> Vector:
        encodings = [self._encode(text) for text in texts]
        if len(encodings) == 1:
            return self._run(encodings)
        # Texts of like length share a run, which then wastes little on padding.
        order = np.argsort([len(encoding) for encoding in encodings], kind="stable")
        runs = []
        for part in np.array_split(order, _count_runs(len(order))):
            runs.append([encodings[index] for index in part])
        with ThreadPoolExecutor(THREADS) as threads:
            outputs = list(threads.map(self._run, runs))
        return np.concatenate(outputs)[np.argsort(order)]

    def _encode(self, text: Text) -> Encoding:
        if isinstance(text, str):
            return self.tokenizer.encode(text)
        return self.tokenizer.encode(*text)

    def _run(self, encodings: list[Encoding]) -> Vector:
        longest = max(map(len, encodings))
        for encoding in encodings:
            encoding.pad(longest)
        feed = {}
        for name in self.inputs:
            feed[name] = np.array([getattr(encoding, INPUTS[name]) for encoding in encodings])
        options = onnxruntime.RunOptions()
        if longest * len(encodings) > LARGE_RUN_TOKENS:
            # The session would otherwise keep its working memory for good: up to 250 MB a thread.
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        return self.session.run(None, feed, options)[0]


def _count_runs(texts: int) -> int:
    # int8 scales are set for a whole run. A few texts go singly, so that each gets just the vector
    # it would alone.
    if texts <= BATCH:
        return texts
    return math.ceil(texts / BATCH)
