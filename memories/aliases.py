"""Keeps the import paths of earlier releases working. The product itself uses none of them."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

PREFIX = "memories."

# Each released module, with the modules that hold its names now. The first that has a name answers.
HOMES = {
    "archive": ["imports.exports.archive"],
    "browse": ["curate.browse"],
    "bulk": ["compat.bulk", "curate.bulk"],
    "candidate": ["store.candidate"],
    "compare": ["store.compare"],
    "context": ["recall.context"],
    "curate": ["curate.editing"],
    "export": ["imports.exports.export"],
    "forget": ["curate.forget", "curate.erasure"],
    "gate": ["store.gate", "store.drafting", "store.measuring"],
    "history": ["compat.history", "store.history"],
    "imports.chats": ["imports.chats.shape", "compat.chats"],
    "imports.erasure": ["curate.waiting_rows"],
    "imports.files": ["compat.files"],
    "imports.mining": ["imports.chats.mining"],
    "imports.restoring": ["imports.exports.restoring"],
    "indexing": ["search.indexing"],
    "language": ["language.loading"],
    "language.details": ["language.comparing.details"],
    "language.export": ["language.runtime.export"],
    "language.onnx_model": ["language.runtime.onnx_model"],
    "language.tense": ["language.comparing.tense"],
    "lookup": ["recall.lookup"],
    "merge": ["curate.merge", "compat.merge"],
    "messages": ["language.messages"],
    "models.history": ["models.decision"],
    "models.memory": ["models.link"],
    "moderation": ["curate.moderation", "curate.suggestions", "store.sharing"],
    "overview": ["curate.overview"],
    "pages.imports": ["pages.import_reports"],
    "preferences": ["curate.preferences"],
    "preview": ["curate.preview"],
    "processing": ["retain.processing"],
    "query": ["recall.query"],
    "ranking": ["recall.ranking"],
    "recall": ["recall.recollection", "recall.searching"],
    "reembed": ["search.reembed"],
    "relations": ["store.relations", "store.lifecycle", "compat.relations"],
    "retain": ["retain.turns"],
    "review": ["curate.review"],
    "rows": ["models.rows", "compat.rows"],
    "search": ["search.finding"],
    "tasks": ["jobs"],
    "tuning": ["curate.tuning"],
    "upkeep": ["curate.upkeep"],
    "usage": ["recall.usage"],
    "vector_index": ["search.vector_index"],
    "wording": ["store.wording"],
}


def released_names(path: str) -> Callable[[str], Any]:
    """The `__getattr__` of a released module, or of the package that has taken its path."""

    def look_up(name: str) -> Any:
        homes = (import_module(PREFIX + home) for home in HOMES[path.removeprefix(PREFIX)])
        if name == "__all__":
            return [public for home in homes for public in vars(home) if public[0] != "_"]
        # Python asks a package for a submodule before it imports that.
        if not name.startswith("__") and not _is_submodule(path, name):
            for home in homes:
                if hasattr(home, name):
                    return getattr(home, name)
        raise AttributeError(f"module {path!r} has no attribute {name!r}")

    return look_up


def retired_names(path: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module whose unused released names are in its namesake in compat/."""

    def look_up(name: str) -> Any:
        # Python and test tools probe modules for private names.
        if not name.startswith("_"):
            home = import_module(f"{PREFIX}compat.{path.rpartition('.')[2]}")
            if name in vars(home):
                return vars(home)[name]
        raise AttributeError(f"module {path!r} has no attribute {name!r}")

    return look_up


def _is_submodule(path: str, name: str) -> bool:
    is_package = hasattr(sys.modules[path], "__path__")
    return is_package and find_spec(f"{path}.{name}") is not None


class Importer(MetaPathFinder, Loader):
    """Comes last among Python's finders, so it is asked only for paths that have no file."""

    def find_spec(self, path: str, *where: object) -> ModuleSpec | None:
        if path.startswith(PREFIX) and path.removeprefix(PREFIX) in HOMES:
            return ModuleSpec(path, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = module.__name__
        first, *others = HOMES[path.removeprefix(PREFIX)]
        if others:
            vars(module)["__getattr__"] = released_names(path)
        else:
            sys.modules[path] = import_module(PREFIX + first)
