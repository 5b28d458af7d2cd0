"""The "corpus" encoder: word vectors learned from the corpus alone, and a mention as its neighbors' sum."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions
from ise_graph.meaning.encoders.model import SIZE
from ise_graph.runtime import progress

_REACH = 20  # tokens within which words count as together: a long sentence
_WORDS = 20_000  # the most frequent; they bound the matrix, as do five times as many stretches

_learned: WeakKeyDictionary[Corpus, NDArray[np.float32]] = WeakKeyDictionary()
_lenders: WeakKeyDictionary[Corpus, Corpus] = WeakKeyDictionary()


def surroundings(mentions: Mentions) -> NDArray[np.float32]:
    """Nearer words weigh more, and the word itself is out."""
    corpus = mentions.corpus
    around, distances = mentions.neighbors(_REACH), np.r_[_REACH:0:-1, 1 : _REACH + 1]
    itself = corpus.tokens.take(mentions.positions, mode="clip")[:, None]
    rows, columns = np.nonzero((around >= 0) & (around != itself))
    weights = (distances[columns] ** -0.5).astype(np.float32)
    near = csr_array((weights, (rows, around[rows, columns])), (len(mentions), len(corpus.words)))
    return near @ _table(corpus)


def read_as(text: Corpus, corpus: Corpus) -> None:
    """Have other ``text`` read with this corpus's vectors, should it be read by this encoder."""
    _lenders[text] = corpus


def _table(corpus: Corpus) -> NDArray[np.float32]:
    if (lender := _lenders.get(corpus)) is not None:
        rows = {word: row for row, word in enumerate(lender.words)}
        own = np.array([rows.get(word, -1) for word in corpus.words], np.intp)
        return _table(lender)[own] * (own >= 0)[:, None]
    if corpus not in _learned:
        with progress.task("Learning the corpus's own vectors"):
            _learned[corpus] = _learn(corpus)
    return _learned[corpus]


def _learn(corpus: Corpus) -> NDArray[np.float32]:
    """A truncated SVD of the words' positive mutual information. It ignores how the words are numbered."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
    ranked = sorted(np.flatnonzero(counts > 1).tolist(), key=lambda word: (-counts[word], corpus.words[word]))
    words, table = np.array(ranked[:_WORDS], np.int64), np.zeros((len(corpus.words), SIZE), np.float32)
    together = _together(corpus, words).tocoo()
    rows, columns, seen = (part[together.row != together.col] for part in (*together.coords, together.data))
    if not len(seen):
        table[:, 0] = 1
        return table
    totals = np.bincount(rows, seen, len(words)).astype(np.float32)
    information = np.log(seen / totals[rows] / (totals**0.75 / np.sum(totals**0.75))[columns])  # as word2vec
    kept = information > 0
    matrix = csr_array((information[kept], (rows[kept], columns[kept])), together.shape)
    left, strengths, _ = randomized_svd(matrix, min(SIZE, len(words)), n_iter=3, random_state=0)
    # A word that attracts none, as in a subject that fills the corpus, has only rounding errors here.
    vectors = normalize(left * strengths * (np.diff(matrix.indptr) > 0)[:, None])
    center = np.average(vectors, axis=0, weights=counts[words])
    table[words, : vectors.shape[1]] = (vectors - center) * np.log(len(corpus.tokens) / counts[words, None])
    return table


def _together(corpus: Corpus, words: NDArray[np.int64]) -> csr_array:
    """For each pair of the words, the number of stretches that have both."""
    parts = -(-corpus.lengths // _REACH)
    documents = np.repeat(np.arange(len(corpus)), parts)
    steps = np.arange(parts.sum()) - (np.cumsum(parts) - parts)[documents]
    bounds = np.append(corpus.offsets[documents] + _REACH * steps, len(corpus.tokens))
    ones = np.ones(len(corpus.tokens), bool)
    stretches = csr_array((ones, corpus.tokens, bounds), (len(documents), len(corpus.words)))
    stretches = stretches[np.random.default_rng(0).permutation(len(documents))[: 5 * _WORDS]][:, words]
    stretches.sum_duplicates()
    stretches = stretches.astype(np.float32)
    return csr_array(stretches.T @ stretches).sorted_indices()
