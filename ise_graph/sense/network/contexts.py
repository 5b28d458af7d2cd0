"""The contexts that mark a sense. cypher/explore/contexts.cypher scores them the same way."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from ise_graph.sense.network import Network


def marking_contexts(network: Network, rows: Iterable[int], topn: int = 8) -> list[list[str]]:
    """For each sense, the words that occur near it more than expected."""
    names = network.vocabulary.words
    return [[names[word] for word in words] for words, *_ in scored_contexts(network, rows, topn)]


def scored_contexts(network: Network, rows: Iterable[int], topn: int) -> Iterator[tuple[NDArray[Any], ...]]:
    """For each sense: its marking words' rows, counts, expected counts and log-likelihood ratios.

    A word is expected at its rate in the sense's identity, or in the corpus if that is higher, so
    that neither an identity's subject nor common words count as a sense's own.
    """
    names, edges = network.vocabulary, network.sense_context
    corpus_rates = names.word_counts / names.word_counts.sum()
    identity_rates = names.sense_counts / names.identity_counts[names.sense_identities]
    for row in rows:
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        words, seen = edges.indices[span], edges.data[span].astype(float)
        senses = names.rows_of(words, names.sense_identities[row])
        total = seen.sum()
        expected = total * np.maximum(corpus_rates[words], identity_rates[senses] * (senses >= 0))
        scores = rel_entr(seen, expected) + rel_entr(total - seen, total - expected)
        marking = np.flatnonzero((seen > expected) & (words != names.sense_words[row]))
        best = marking[np.argsort(-scores[marking], kind="stable")[:topn]]
        yield words[best], seen[best], expected[best], 2 * scores[best]
