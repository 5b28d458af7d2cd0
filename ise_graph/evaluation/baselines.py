"""The paper's baselines. Each is fitted on training text, and turns any corpus into features."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.evaluation.mssg import train_mssg
from ise_graph.sense.model.disambiguation import Disambiguator
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix, group_sums
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network.building import Network, build_network, index_senses
from ise_graph.sense.training import train

Features = Callable[[Corpus], Any]


def bag_of_words(corpus: Corpus, min_count: int) -> Features:
    words = _frequent_words(corpus, min_count)
    weighting = TfidfTransformer().fit(_counts(_within(corpus, words)))
    return lambda texts: weighting.transform(_counts(_within(texts, words)))


def topic_shares(labeled: LabeledCorpus, min_count: int) -> Features:
    """LDA's proportions, inferred in the same way for training and test documents."""
    no_vectors = np.zeros((0, 0), np.float32)
    settings = replace(Settings.of(labeled), preset="default")
    model = Disambiguator(index_senses(labeled, min_count)[0], no_vectors, no_vectors, settings)
    return lambda texts: np.concatenate([model.topic_shares(block) for block in model.blocks(texts)])


def mean_of_words(words: Sequence[str], vectors: Matrix) -> Features:
    return lambda texts: _means(_within(texts, words), vectors)


def line(corpus: Corpus, min_count: int, window: int | None, **training: Any) -> Embedding:
    """The word-context network alone, with one sense a word."""
    network = without_identities(build_network(_one_identity(corpus), window=window, min_count=min_count))
    return train(network, preset="paper", **training)


def twe(labeled: LabeledCorpus, min_count: int, window: int | None, **training: Any) -> Features:
    """Skip-gram's objective on text whose words are senses, so that contexts are senses too.

    New text gets its senses by Eq. 8, for which a word's context vector is the mean of its senses'.
    """
    names, senses = index_senses(labeled, min_count)
    # Numbers of equal width sort as the senses do.
    numbered = _renumbered(labeled.corpus, senses, [f"{row:012}" for row in range(len(names))])
    model = line(numbered, 1, window, **training)
    shares = names.sense_counts / names.word_counts[names.sense_words]
    contexts = group_sums(model.context_vectors, names.sense_words, shares, len(names.words))
    return Pooling(replace(model, vocabulary=names, context_vectors=contexts), labeled.corpus)


def mssg(corpus: Corpus, min_count: int, **training: Any) -> Features:
    words = _frequent_words(corpus, min_count)
    model = train_mssg(_within(corpus, words), **training)
    vectors = model.senses.reshape(-1, model.senses.shape[2])

    def features(texts: Corpus) -> Matrix:
        known = _within(texts, words)
        return _means(replace(known, tokens=model.choose(known.tokens, known.offsets)), vectors)

    return features


def without_identities(network: Network) -> Network:
    return replace(network, sense_identity=csr_array(network.sense_identity.shape, dtype=np.float32))


def with_random_identities(labeled: LabeledCorpus, seed: int) -> LabeledCorpus:
    """The same identities, of the same sizes, dealt to tokens at random."""
    return replace(
        labeled, token_identities=np.random.default_rng(seed).permutation(labeled.token_identities)
    )


def _one_identity(corpus: Corpus) -> LabeledCorpus:
    return LabeledCorpus(corpus, "category", [""], np.zeros(len(corpus.tokens), np.int32))


def _frequent_words(corpus: Corpus, min_count: int) -> Sequence[str]:
    return index_senses(_one_identity(corpus), min_count)[0].words


def _within(corpus: Corpus, words: Sequence[str]) -> Corpus:
    """The corpus with its tokens as rows of ``words``, and without the others."""
    rows = pd.Index(words, dtype=object).get_indexer(pd.Index(corpus.words, dtype=object))
    return _renumbered(corpus, rows[corpus.tokens], words)


def _renumbered(corpus: Corpus, tokens: NDArray[np.integer], words: Sequence[str]) -> Corpus:
    kept = np.flatnonzero(tokens >= 0)
    offsets = np.searchsorted(kept, corpus.offsets)
    return replace(corpus, words=words, tokens=tokens[kept].astype(np.int32), offsets=offsets, tags=None)


def _counts(corpus: Corpus, width: int | None = None) -> csr_matrix:
    places = (np.repeat(np.arange(len(corpus)), corpus.lengths), corpus.tokens)
    shape = (len(corpus), width or len(corpus.words))
    return csr_matrix((np.ones(len(corpus.tokens), np.float32), places), shape=shape)


def _means(corpus: Corpus, vectors: Matrix) -> Matrix:
    return _counts(corpus, len(vectors)) @ vectors / np.maximum(corpus.lengths, 1)[:, None]
