"""Pickled estimators of earlier releases, whose parts are named by modules that have since moved."""

import sys
from importlib import import_module

_MOVED = {  # today's module, and its names in f45e3bf and in 346cea6
    "corpus.settings": ("settings", "text.settings"),
    "corpus.tokens.tokenizer": ("tokens.tokenizer", "text.tokens.tokenizer"),
    "sense.model.disambiguation": ("disambiguation", "model.disambiguation"),
    "sense.model.embedding": ("embedding", "model.embedding"),
    "sense.model.pooling": ("pooling", "model.pooling"),
    "sense.network.vocabulary": ("vocabulary", "network.vocabulary"),
}


def prepare_unpickling() -> None:
    """A pickle names the estimator before its parts, so importing this package comes early enough."""
    for now, names in _MOVED.items():
        sys.modules.update({f"ise_graph.{former}": import_module(f"ise_graph.{now}") for former in names})
