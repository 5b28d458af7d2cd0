"""Pickled estimators of earlier releases, whose parts are named by modules that have since moved."""

import sys
from importlib import import_module

_MOVED = {
    "disambiguation": "model.disambiguation",
    "embedding": "model.embedding",
    "pooling": "model.pooling",
    "settings": "text.settings",
    "tokens.tokenizer": "text.tokens.tokenizer",
    "vocabulary": "network.vocabulary",
}


def prepare_unpickling() -> None:
    """A pickle names the estimator before its parts, so importing this package comes early enough."""
    for former, now in _MOVED.items():
        sys.modules[f"ise_graph.{former}"] = import_module(f"ise_graph.{now}")
