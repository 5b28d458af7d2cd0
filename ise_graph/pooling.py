"""From the senses of a document's tokens to one vector."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.special import rel_entr

from ise_graph.corpus import Corpus, LabeledCorpus
from ise_graph.disambiguation import Mentions
from ise_graph.embedding import Embedding
from ise_graph.geometry import Matrix, group_sums, leveling, unit
from ise_graph.network import index_senses
from ise_graph.presets import get_preset

_LABEL_SHARPNESS = 4.0  # a document has one label, so its senses should nearly agree on it


class Pooling:
    """Called with a corpus, gives a row for each document, of zeros if none of its words is known.

    Under ``paper`` a row is the mean of the senses that Eq. 8 picks. Otherwise each word adds its senses
    by their probability, times its log count and its weight, and the sum has length 1. The weights are
    fitted on ``training``, the embedding's own text. Topics know nothing of the labels, so only they make
    use of ``labels``.
    """

    def __init__(
        self, embedding: Embedding, training: Corpus | LabeledCorpus, labels: NDArray[Any] | None = None
    ) -> None:
        corpus = training.corpus if isinstance(training, LabeledCorpus) else training
        self._embedding, self._disambiguator = embedding, embedding._disambiguator
        self._soft = get_preset(embedding.settings.preset).soft
        self._by_topic = embedding.settings.kind == "topic"
        self._leveling = None
        if isinstance(training, LabeledCorpus) and self._soft and not self._by_topic:
            self._disambiguator = replace(self._disambiguator, support=_support(embedding, training))
        holders = _holders(embedding, corpus)
        if self._by_topic and labels is not None and len(set(labels)) > 1:
            self._weights = _telling(holders, np.unique(labels, return_inverse=True)[1])
        else:
            self._weights = 1 + np.log((1 + len(corpus)) / (1 + holders.sum(axis=1)))
        if self._by_topic and self._soft:  # a few large topics would drown the rest
            self._leveling = leveling(self(corpus), np.full(len(corpus), 1 / len(corpus), np.float32))

    def __call__(self, corpus: Corpus) -> Matrix:
        sharpness = _LABEL_SHARPNESS if self._soft and not self._by_topic else 1
        pool = self._weighted_sums if self._soft else self._means
        blocks = map(pool, self._disambiguator.blocks(corpus, sharpness))
        rows = np.concatenate([np.zeros((0, self._embedding.vector_size), np.float32), *blocks])
        if self._leveling is None:
            return rows
        mean, damping = self._leveling
        return unit((rows - mean) @ damping) * rows.any(axis=1, keepdims=True)

    def _weighted_sums(self, mentions: Mentions) -> Matrix:
        vectors = self._embedding.vectors
        weights = mentions.spread((1 + np.log(mentions.counts)) * self._weights[mentions.words])
        senses = ((weights * mentions.probabilities).astype(np.float32), mentions.senses, mentions.bounds())
        return unit(csr_array(senses, shape=(mentions.size, len(vectors))) @ vectors)

    def _means(self, mentions: Mentions) -> Matrix:
        shares = mentions.counts / np.bincount(mentions.documents, mentions.counts)[mentions.documents]
        chosen = self._embedding.vectors[mentions.senses[mentions.best()]]
        return group_sums(chosen, mentions.documents, shares, mentions.size)


def _support(embedding: Embedding, labeled: LabeledCorpus) -> NDArray[np.float64]:
    """For each sense, the documents that hold it, where a long document counts for less."""
    names, senses = index_senses(labeled, embedding.settings.min_count)
    documents = np.repeat(np.arange(len(labeled)), labeled.corpus.lengths)
    documents, senses = np.divmod(np.unique((documents * len(names) + senses)[senses >= 0]), len(names))
    weights = np.bincount(documents)[documents] ** -0.5
    return np.bincount(senses, weights / weights.mean()).astype(np.float64)


def _holders(embedding: Embedding, corpus: Corpus) -> csr_array:
    """The embedding's words x documents, with a 1 where the document has the word."""
    names = embedding.vocabulary
    words = np.array([names.word_index.get(word, -1) for word in corpus.words], np.int64)[corpus.tokens]
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)[words >= 0]
    places = (words[words >= 0], documents)
    return coo_array((np.ones(len(documents)), places), shape=(len(names.words), len(corpus))).tocsr().sign()


def _telling(holders: csr_array, classes: NDArray[np.intp]) -> NDArray[np.float64]:
    """How far each word's documents differ in their classes from all words', as a smoothed divergence."""
    counts = (holders @ csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))).tocoo()
    priors, totals = (counts.sum(axis=0) / counts.sum())[counts.col], counts.sum(axis=1) + 1
    seen = rel_entr((counts.data + priors) / totals[counts.row], priors)
    unseen_priors = 1 - np.bincount(counts.row, priors, len(totals))
    divergences = np.bincount(counts.row, seen, len(totals)) - unseen_priors * np.log(totals) / totals
    return divergences + 0.01  # words that tell nothing still give a document a direction
