"""Topic identities: each token's assignment from Gibbs sampling of LDA."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, require_count

MAX_TOPICS = 32_767  # tomotopy's limit
_ETA = 0.01
_FOLD_IN_SWEEPS = 20


def by_topic(corpus: Corpus, topics: int, iterations: int, seed: int) -> LabeledCorpus:
    import tomotopy

    require_count("topics", topics, 2)
    require_count("iterations", iterations)
    require_count("seed", seed, 0)
    if topics > MAX_TOPICS:
        raise InputError(f"{topics:,} topics are too many. Ask for at most {MAX_TOPICS:,}.")
    if not len(corpus.tokens):
        raise InputError(
            f"No token is left to find topics in. Check {option('text')}, or try "
            f"{option('stop_words', 'none')}."
        )
    model = tomotopy.LDAModel(k=topics, alpha=0.1, eta=_ETA, seed=seed % 2**32)
    words = np.array([str(row) for row in range(len(corpus.words))], object)
    for tokens in np.split(corpus.tokens, corpus.offsets[1:-1]):
        if len(tokens):
            model.add_doc(words[tokens].tolist())
    with progress.task("Finding topics", total=iterations) as task:
        for done in range(0, iterations, 10):
            # One worker: with more, tomotopy's result depends on their number and timing.
            model.train(min(10, iterations - done), workers=1)
            task.advance(min(10, iterations - done))
    assigned = np.concatenate([document.topics for document in model.docs]).astype(np.int32)
    names = _topic_names(corpus, assigned, topics)
    options = {
        "topics": int(topics),
        "iterations": int(iterations),
        "seed": int(seed),
        "names": names,
        "sizes": np.bincount(assigned, minlength=topics).tolist(),
        "alpha": np.asarray(model.alpha, float).tolist(),
        "words": len(corpus.words),
    }
    return LabeledCorpus(corpus, "topic", names, assigned, options)


def extend_topics(
    corpus: Corpus, options: Mapping[str, Any], known: Mapping[str, Mapping[str, int]]
) -> LabeledCorpus:
    """Sample topics for new documents, with the topics' words held as they are."""
    names: Sequence[str] = options["names"]
    columns = {name: column for column, name in enumerate(names)}
    sizes, alpha = np.array(options["sizes"]), np.array(options["alpha"])
    likelihood = np.full((len(corpus.words), len(names)), _ETA, np.float32)
    for row, word in enumerate(corpus.words):
        for name, count in known.get(word, {}).items():
            if name in columns:
                likelihood[row, columns[name]] += count
    unknown = likelihood.max(axis=1, initial=0) < 1
    likelihood /= sizes + _ETA * options["words"]
    likelihood[unknown] = 1  # a new word follows its document
    assigned = np.zeros(len(corpus.tokens), np.int32)
    for document, start, end in zip(corpus.documents, corpus.offsets, corpus.offsets[1:], strict=False):
        random = np.random.default_rng([options["seed"], zlib.crc32(document.id.encode())])
        assigned[start:end] = _fold_in(likelihood[corpus.tokens[start:end]], alpha, random)
    return LabeledCorpus(corpus, "topic", names, assigned, options)


def _fold_in(
    likelihood: NDArray[np.float32], alpha: NDArray[np.float64], random: np.random.Generator
) -> NDArray[np.intp]:
    """Gibbs sampling that alternates between a document's topic mix and its tokens' topics."""
    mix = alpha
    for _ in range(_FOLD_IN_SWEEPS):
        cumulative = np.cumsum(likelihood * mix, axis=1)
        draws = random.random((len(likelihood), 1)) * cumulative[:, -1:]
        topics = (cumulative < draws).sum(axis=1)
        mix = random.dirichlet(alpha + np.bincount(topics, minlength=len(alpha)))
    return topics


def _topic_names(corpus: Corpus, assigned: NDArray[np.int32], topics: int) -> list[str]:
    """Such as "07_drive_disk_scsi": a number, and words that are both frequent in the topic and its own."""
    totals = np.bincount(corpus.tokens, minlength=len(corpus.words))
    pairs, counts = np.unique(assigned.astype(np.int64) * len(totals) + corpus.tokens, return_counts=True)
    topic_of, word_of = np.divmod(pairs, len(totals))
    bounds = np.searchsorted(topic_of, np.arange(topics + 1))
    names = []
    for topic in range(topics):
        words, count = (values[bounds[topic] : bounds[topic + 1]] for values in (word_of, counts))
        top = words[np.argsort(-count * (count / totals[words]), kind="stable")[:3]]
        names.append("_".join([str(topic).zfill(len(str(topics - 1))), *(corpus.words[w][:30] for w in top)]))
    return names
