"""Fetches a model and converts it to int8 ONNX.

Importing this loads PyTorch, so it is imported only when needed.
"""

import json
import logging
import shutil
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from memories.errors import UnavailableError
from memories.language.runtime.onnx_model import OnnxModel

logger = logging.getLogger(__name__)

MAX_TOKENS = 256
SAMPLES = [
    "Where did I leave the spare key to the shed last winter?",
    "Tea",
    "Die Katze heißt Minka.",
]
FAITHFUL_COSINE = 0.97


class _Graph(torch.nn.Module):
    def __init__(
        self, model: Any, names: Sequence[str], run: Callable[[dict[str, Any]], Any]
    ) -> None:
        super().__init__()
        self.model = model
        self.names = names
        self.run = run

    def forward(self, *tensors: Any) -> Any:
        return self.run(dict(zip(self.names, tensors, strict=True)))


def export_embedder(name: str, folder: Path) -> None:
    model = _download(SentenceTransformer, name)
    prompts = {role: model.prompts.get(role) or "" for role in ("query", "document")}
    (folder / "prompts.json").write_text(json.dumps(prompts))
    try:
        _convert(
            model, lambda inputs: model(inputs)["sentence_embedding"], model.max_seq_length, folder
        )
        faithful = _is_faithful(model, OnnxModel(folder))
    except Exception:  # Each architecture that can't be traced fails in its own way.
        faithful = False
    if not faithful:
        logger.warning(
            "%s does not convert to int8 ONNX, so it runs on PyTorch, which is slower.", name
        )
        for part in folder.glob("model.onnx*"):
            part.unlink()
        model.save(str(folder / "original"))


def _is_faithful(model: Any, conversion: OnnxModel) -> bool:
    converted = conversion(SAMPLES)
    original = model.encode(SAMPLES, prompt="", normalize_embeddings=True, show_progress_bar=False)
    cosines = (converted * original).sum(axis=1) / np.linalg.norm(converted, axis=1)
    return min(cosines) >= FAITHFUL_COSINE


def export_entailment(name: str, folder: Path) -> None:
    encoder = _download(CrossEncoder, name)
    model = encoder.model
    labels = {label.lower(): index for index, label in model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= labels.keys():
        raise UnavailableError(
            f"{name} is not an entailment model. Set another MEMORYHUB_ENTAILMENT_MODEL."
        )
    order = [labels["entailment"], labels["contradiction"]]

    def chances(inputs: dict[str, Any]) -> Any:
        return model(**inputs).logits.softmax(-1)[:, order]

    _convert(encoder, chances, MAX_TOKENS, folder)


def _download(kind: Any, name: str) -> Any:
    try:
        return kind(name, device="cpu", model_kwargs={"dtype": torch.float32})
    except Exception as error:  # The hub's client and its HTTP library share no base class.
        raise UnavailableError(
            f"Can't fetch the model {name} ({type(error).__name__}). "
            "Check the name and the connection to huggingface.co, "
            "or give the path of a folder that holds the model."
        ) from error


def _convert(
    model: Any, run: Callable[[dict[str, Any]], Any], max_tokens: int, folder: Path
) -> None:
    sample = dict(model.tokenizer(SAMPLES, padding=True, return_tensors="pt"))
    with TemporaryDirectory(dir=folder) as scratch, warnings.catch_warnings(action="ignore"):
        traced = f"{scratch}/traced.onnx"
        torch.onnx.export(
            _Graph(model, list(sample), run).eval(),
            tuple(sample.values()),
            traced,
            dynamo=False,
            opset_version=17,
            input_names=list(sample),
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in sample},
        )
        logging.disable(logging.WARNING)  # The quantizer's advice is not the operator's to take.
        try:
            # Scales per channel keep the cosine to the original at 0.996.
            # Using 7 bits avoids overflow on older processors.
            quantize_dynamic(
                traced,
                folder / "model.onnx",
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,
                # Weights in a file of their own are mapped, so the web server and the worker share
                # them, and the rows of unused words are never read.
                use_external_data_format=True,
            )
        finally:
            logging.disable(logging.NOTSET)
    # ONNX makes it private, and another user may run what this one has fetched.
    shutil.copymode(folder / "model.onnx", folder / "model.onnx.data")
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(max_tokens, MAX_TOKENS))
    tokenizer.save(str(folder / "tokenizer.json"))
