"""From the senses of a document's tokens to one vector."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import rel_entr

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.presets import get_preset
from ise_graph.sense.model.disambiguation import Mentions
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix, group_sums, level_words, leveling, unit
from ise_graph.sense.network.building import index_senses
from ise_graph.sense.network.vocabulary import count_tokens, count_words

# How far a document's label, as voted, decides its senses. A long document has words enough to speak
# for themselves, and would lose them in a vector that only repeats the vote.
_TRUST_IF_SHORT, _TRUST_IF_LONG = 4.0, 0.25


class Pooling:
    """Called with a corpus, gives a row for each document, of zeros if none of its words is known.

    Under ``paper`` a row is the mean of the senses that Eq. 8 picks. Otherwise each word adds its senses
    by their probability and its context vector, times its log count and its weight, and the sum has
    length 1. The weights are fitted on ``training``, the embedding's own text, and its ``labels``.
    """

    def __init__(
        self, embedding: Embedding, training: Corpus | LabeledCorpus, labels: NDArray[Any] | None = None
    ) -> None:
        corpus = training.corpus if isinstance(training, LabeledCorpus) else training
        preset = get_preset(embedding.settings.preset)
        self._embedding, self._disambiguator, self._soft = embedding, embedding._disambiguator, preset.soft
        self._leveling = None
        if not self._soft:
            return
        by_topic = embedding.settings.kind == "topic"
        short = not by_topic and preset.is_short(len(corpus.tokens), len(corpus))
        if not by_topic:
            self._disambiguator = replace(
                self._disambiguator,
                support=_support(embedding, training) if isinstance(training, LabeledCorpus) else None,
                trust=_TRUST_IF_SHORT if short else _TRUST_IF_LONG,
            )
        self._contexts = unit(level_words(embedding.context_vectors, embedding.vocabulary))
        holders = csr_array(count_words(corpus, embedding.vocabulary.words).sign().T)
        if not short and labels is not None and len(set(labels)) > 1:
            self._weights = _telling(holders, np.unique(labels, return_inverse=True)[1])
        else:
            self._weights = 1 + np.log((1 + len(corpus)) / (1 + holders.sum(axis=1)))
        if not short:  # a few large identities would drown the rest
            self._leveling = leveling(self(corpus), np.full(len(corpus), 1 / len(corpus), np.float32))

    def __call__(self, corpus: Corpus) -> Matrix:
        blocks = map(self._pooled, self._disambiguator.blocks(corpus))
        rows = np.concatenate([np.zeros((0, self._embedding.vector_size), np.float32), *blocks])
        if self._leveling is None:
            return rows
        mean, damping = self._leveling
        return unit((rows - mean) @ damping) * rows.any(axis=1, keepdims=True)

    def _pooled(self, mentions: Mentions) -> Matrix:
        senses, documents = self._disambiguator.vectors_of(mentions), mentions.documents
        if not self._soft:
            shares = mentions.counts / np.bincount(documents, mentions.counts)[documents]
            return group_sums(senses, documents, shares, mentions.size)
        weights = (1 + np.log(mentions.counts)) * self._weights[mentions.words]
        return unit(group_sums(senses + self._contexts[mentions.words], documents, weights, mentions.size))


def _support(embedding: Embedding, labeled: LabeledCorpus) -> NDArray[np.float64]:
    """For each sense, the documents that hold it, where a long document counts for less."""
    names, senses = index_senses(labeled, embedding.settings.min_count)
    documents, senses = count_tokens(labeled.corpus, senses, len(names)).nonzero()
    weights = np.bincount(documents)[documents] ** -0.5
    return np.bincount(senses, weights / weights.mean()).astype(np.float64)


def _telling(holders: csr_array, classes: NDArray[np.intp]) -> NDArray[np.float64]:
    """How far each word's documents differ in their classes from all words', as a smoothed divergence."""
    counts = (holders @ csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))).tocoo()
    priors, totals = (counts.sum(axis=0) / counts.sum())[counts.col], counts.sum(axis=1) + 1
    seen = rel_entr((counts.data + priors) / totals[counts.row], priors)
    unseen_priors = 1 - np.bincount(counts.row, priors, len(totals))
    divergences = np.bincount(counts.row, seen, len(totals)) - unseen_priors * np.log(totals) / totals
    return divergences + 0.01  # words that tell nothing still give a document a direction
