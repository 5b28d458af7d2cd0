"""Refuse an argument of the wrong kind, and say where the right kind comes from."""

from ise_graph.runtime.errors import InputError

_SOURCES = {
    "Corpus": "ise.read(source)",
    "LabeledCorpus": "ise.recognize(corpus) or graph.labeled()",
    "Network": "ise.build_network(labeled) or graph.export()",
    "Embedding": "ise.train(network) or graph.embedding()",
    "MeaningEmbedding": "ise.embed_meanings(embedding, labeled, words)",
}


def require_kind(taker: str, value: object, *kinds: type) -> None:
    """``taker`` is the function or the argument, as in "build_network takes a LabeledCorpus"."""
    if not isinstance(value, kinds):
        names = [kind.__name__ for kind in kinds]
        source = f" Get one from {_SOURCES[names[0]]}." if names[0] in _SOURCES else ""
        raise InputError(
            f"{taker} takes {' or '.join(map(_one, names))}, not {_one(type(value).__name__)}.{source}"
        )


def _one(name: str) -> str:
    return f"{'an' if name[0].lower() in 'aeio' else 'a'} {name}"
