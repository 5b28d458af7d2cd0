"""The "corpus" encoder: word vectors learned from the corpus alone, and a mention as its neighbors' sum."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.induction.clustering import normalize
from ise_graph.induction.neighbors import word_counts
from ise_graph.runtime import progress
from ise_graph.text.corpus import Corpus

_SIZES = 2, 64
_TOKENS_PER_DIMENSION = 1600
_WORDS = 20_000  # the most frequent
_STRETCH = 20  # words co-occur within a stretch of this many tokens
_MOST_STRETCHES = 100_000
_SHIFT = 0.5  # taken off the pointwise mutual information
_COMMON = 0.01  # the rate at which a word counts half


class WordVectors(NamedTuple):
    """``words`` has the corpus's number for each row of ``vectors``, the most frequent first."""

    words: NDArray[np.int64]
    vectors: NDArray[np.float32]


_learned: WeakKeyDictionary[Corpus, WordVectors] = WeakKeyDictionary()


def word_vectors(corpus: Corpus) -> WordVectors:
    """A truncated SVD of the words' positive mutual information. It ignores how the words are numbered."""
    if corpus not in _learned:
        with progress.task("Learning the corpus's own vectors"):
            _learned[corpus] = _learn(corpus)
    return _learned[corpus]


def _learn(corpus: Corpus) -> WordVectors:
    from sklearn.utils.extmath import randomized_svd

    counts = word_counts(corpus)
    ranked = sorted(np.flatnonzero(counts > 1).tolist(), key=lambda word: (-counts[word], corpus.words[word]))
    words = np.array(ranked[:_WORDS], np.int64)
    together = _together(corpus, words).tocoo()
    apart = together.row != together.col
    rows, columns, seen = together.row[apart], together.col[apart], together.data[apart]
    if not len(seen):
        return WordVectors(words, np.zeros((len(words), 1), np.float32))
    totals = np.bincount(rows, seen, len(words)).astype(np.float32)
    information = np.log(seen / totals[rows] / (totals**0.75 / np.sum(totals**0.75))[columns]) - _SHIFT
    kept = information > 0
    matrix = csr_array((information[kept], (rows[kept], columns[kept])), together.shape)
    # With more dimensions than the text can bear, the vectors only repeat which words shared a sentence.
    size = int(
        np.clip(len(corpus.tokens) / np.minimum(_TOKENS_PER_DIMENSION, np.count_nonzero(counts)), *_SIZES)
    )
    left, strengths, _ = randomized_svd(matrix, min(size, len(words)), n_iter=3, random_state=0)
    # A word that attracts none, as in a subject that fills the corpus, has only rounding errors here.
    vectors = normalize(left * strengths * (np.diff(matrix.indptr) > 0)[:, None])
    weights = _COMMON / (_COMMON + counts[words] / len(corpus.tokens))
    return WordVectors(
        words, (normalize(vectors - vectors.mean(axis=0)) * weights[:, None]).astype(np.float32)
    )


def _together(corpus: Corpus, words: NDArray[np.int64]) -> csr_array:
    """For each pair of the words, the number of stretches that have both."""
    parts = -(-corpus.lengths // _STRETCH)
    documents = np.repeat(np.arange(len(corpus)), parts)
    starts = corpus.offsets[documents] + _STRETCH * (
        np.arange(parts.sum()) - (np.cumsum(parts) - parts)[documents]
    )
    ones, bounds = np.ones(len(corpus.tokens), bool), np.append(starts, len(corpus.tokens))
    stretches = csr_array((ones, corpus.tokens, bounds), (len(starts), len(corpus.words)))
    stretches = stretches[np.random.default_rng(0).permutation(len(starts))[:_MOST_STRETCHES]][:, words]
    stretches.sum_duplicates()
    stretches = stretches.astype(np.float32)
    return csr_array(stretches.T @ stretches).sorted_indices()
