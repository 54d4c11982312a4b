"""The arithmetic on embeddings that the models and the classifiers share."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]  # Or several, one to a row.


def unit(vectors: Vector) -> Vector:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def baseline_of(vectors: Vector) -> float:
    """The cosine of two unrelated texts, which is near 0 for some embedders and 0.8 for others."""
    centre = vectors.mean(axis=0)
    return float(centre @ centre)


def softmax(scores: Vector) -> Vector:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()
