import os
import subprocess
import sys

import numpy as np
from django.conf import settings

from memories.language import embedder

ANIMALS = ["otters", "herons", "wasps", "camels"]


def test_a_batch_gives_each_text_nearly_its_own_vector_in_order():
    texts = [
        f"{'A long way off, ' * (number % 5)}I saw {number} {animal}"
        for number, animal in enumerate(ANIMALS * 8)
    ]
    alone = np.concatenate([embedder.current().documents([text]) for text in texts])
    assert (embedder.current().documents(texts) * alone).sum(axis=1).min() > 0.98


def test_the_runtime_sets_up_no_telemetry(tmp_path):
    """With telemetry on, it writes a device id under the home folder once a model is loaded."""
    embedder.current()
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "memoryhub.settings",
        "MEMORYHUB_CACHE_DIR": str(settings.CACHE_DIR),
    }
    script = (
        "import django; django.setup(); from memories.language import embedder; embedder.current()"
    )
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)
    assert list(tmp_path.iterdir()) == []
