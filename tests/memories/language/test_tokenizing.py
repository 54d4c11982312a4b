from django.conf import settings
from tokenizers import Tokenizer

from memories.language import embedder
from memories.language.runtime import blend, onnx_model, tokenizing

TEXTS = [
    "Kedimin adı Pamuk",
    "차를 샀어요 🚗",
    "Ｆｕｌｌ  width\n<mask> and </s>",
    "word " * 300,
    "",
]


def test_a_shared_vocabulary_changes_no_token():
    embedder.current()
    names = [settings.EMBEDDER, *settings.DEFAULT_RECALL_EMBEDDER.split(blend.JOIN)]
    paths = [onnx_model.folder_of(name) / "tokenizer.json" for name in names]
    shared = [tokenizing.load(path) for path in paths]
    for tokenizer, path in zip(shared, paths, strict=True):
        alone = Tokenizer.from_file(str(path))
        for text in TEXTS:
            assert tokenizer.encode(text).ids == alone.encode(text).ids


def test_the_two_multilingual_models_have_one_vocabulary(monkeypatch):
    embedder.current()
    loaded = {}
    monkeypatch.setattr(tokenizing, "_first_with_vocabulary", loaded)
    for name in (settings.EMBEDDER, settings.DEFAULT_RECALL_EMBEDDER.split(blend.JOIN)[0]):
        tokenizing.load(onnx_model.folder_of(name) / "tokenizer.json")
    assert len(loaded) == 1
