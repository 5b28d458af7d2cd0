"""How a source is read, and what its job would cost. No server is started."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities import recognize
from ise_graph.loaders import read
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, require_count
from ise_graph.runtime.progress import log
from ise_graph.store.sizing import estimate

_SHOWN_TOKENS = 12


def inspect(
    source: Any,
    *,
    window: int | None = None,
    min_count: int | None = None,
    vector_size: int | None = None,
    rows: int = 5,
    **reading: Any,
) -> dict[str, Any]:
    """How ``source`` is read, and how large its job would be, in JSON's types.

    ``source`` is a Corpus, or goes to ``ise.read`` with the other arguments. "rows" has the first ``rows``
    documents. "estimate" has the nodes, relationships, memory and disk in bytes, and the seconds of a load
    with this ``window``, ``min_count`` and ``vector_size``; it is None, with a notice, if nothing would be
    left to load.
    """
    require_count("rows", rows, 0)
    sizes = {"window": window, "min_count": min_count, "vector_size": vector_size}
    for name, value in sizes.items():
        require_count(name, 1 if value is None else value)
    corpus = source if isinstance(source, Corpus) and not reading else read(source, **reading)
    labels = Counter(label for document in corpus.documents for label in document.labels)
    tokenizer = corpus.tokenizer
    return {
        **(corpus.details or {}),
        "chosen": {role: names for role, names in corpus.columns.items() if names and role != "origin"},
        "documents": len(corpus),
        "unlabeled": sum(not document.labels for document in corpus.documents),
        "without_tokens": int((corpus.lengths == 0).sum()),
        "labels": dict(sorted(labels.items(), key=lambda item: (-item[1], item[0]))),
        "tags": list(corpus.tag_names),
        "language": tokenizer.language,
        "stop_words": len(tokenizer.stop_words),
        "phrases": len(tokenizer.phrases),
        "markup": sorted(tokenizer.markup),
        "lemmas": tokenizer.lemmas,
        "tokens": len(corpus.tokens),
        "words": len(corpus.words),
        "estimate": _estimate(corpus, sizes),
        "rows": _examples(corpus, rows),
    }


def _estimate(corpus: Corpus, sizes: dict[str, Any]) -> dict[str, Any] | None:
    """For tags or labels as identities. What would stop or spoil the job is a notice here."""
    labeled = None
    if corpus.tags is not None:
        labeled = recognize(corpus, "tags")
    elif any(document.labels for document in corpus.documents):
        labeled = recognize(corpus, "category")
    else:
        log.warning(
            f"No labels were found. Name their column with {option('label')}, or use "
            f"{option('identity', 'topic')}."
        )
    try:
        job = estimate(corpus if labeled is None else labeled, **sizes)
    except InputError as error:
        log.warning(str(error))
        return None
    nodes = job.words + job.senses + len(corpus) + (1 if labeled is None else len(labeled.identities))
    return {"identity": None if labeled is None else labeled.kind, "nodes": nodes, **asdict(job)}


def _examples(corpus: Corpus, rows: int) -> list[dict[str, Any]]:
    return [
        {
            "id": document.id,
            "labels": list(document.labels),
            "text": document.text,
            "tokens": [corpus.words[word] for word in corpus.tokens[corpus.positions([row])[:_SHOWN_TOKENS]]],
            "metadata": dict(document.metadata),
        }
        for row, document in enumerate(corpus.documents[:rows])
    ]
