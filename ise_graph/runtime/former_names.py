"""Modules under the names that they had in a release. Pickles and users' imports hold those names."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_NOW = {
    "corpus": "text.corpus",
    "disambiguation": "model.disambiguation",
    "embedding": "model.embedding",
    "jobs": "cluster",
    "pooling": "model.pooling",
    "presets": "text.presets",
    "progress": "runtime.progress",
    "settings": "text.settings",
    "tokens": "text.tokens",
    "tokens.tokenizer": "text.tokens.tokenizer",
    "vocabulary": "network.vocabulary",
}
_MODULES = {f"ise_graph.{former}": f"ise_graph.{now}" for former, now in _NOW.items()}


class FormerNames(MetaPathFinder, Loader):
    """Gives the very module of today, so that a class is the same one under either name."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in _MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MODULES[module.__name__])
