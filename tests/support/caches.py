from pathlib import Path

from django.conf import settings

from memories.language import embedder, entailment
from memories.language.runtime import blend, onnx_model
from memoryhub.postgres.programs import find_programs


def as_release_1_left_it(folder):
    """Makes `folder` a cache with all that the real one has, but for the model for recall."""
    embedder.current()
    entailment.load()
    find_programs()
    models = [onnx_model.folder_of(name) for name in (settings.EMBEDDER, settings.ENTAILMENT_MODEL)]
    examples = (settings.CACHE_DIR / "examples").glob(f"{embedder.current_id()}-*.np?")
    for download in [*models, *examples, *settings.CACHE_DIR.glob("postgres-*")]:
        link = folder / download.relative_to(settings.CACHE_DIR)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(download)
    return folder


def bring_model_for_recall(source, cache):
    """As a download does: the folder that marks it as ready comes last."""
    name = settings.DEFAULT_RECALL_EMBEDDER
    for part in [*name.split(blend.JOIN), name]:
        place = Path("models", onnx_model.folder_of(part).name)
        (cache / place).symlink_to(source / place)
