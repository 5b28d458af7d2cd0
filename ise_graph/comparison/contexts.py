"""A corpus laid out for reading the words around any mention, with vectors that never saw the groups."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.comparison import windows as kernels
from ise_graph.comparison.vectors import context_vectors
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.network import build_network
from ise_graph.runtime import progress
from ise_graph.text.corpus import Corpus, LabeledCorpus

REPEATED_TOKENS = 5
_SCALE_WORDS = 1000
_SCALE_MENTIONS = 300
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Encodings(NamedTuple):
    """The encoder's vectors of a random sample of mentions. ``rows`` is -1 for the other mentions."""

    rows: NDArray[np.int64]
    vectors: NDArray[np.float16]


class Term(NamedTuple):
    """A word, a phrase or a set of forms: where each mention starts, and how many tokens it covers.

    ``meanings`` and ``encodings``, if meanings are compared, have an entry for each of these mentions.
    So has ``spans``, if the user named the term: a start and an end in the text.
    """

    name: str
    positions: NDArray[np.int64]
    widths: NDArray[np.int64]
    meanings: WordMeanings | None = None
    encodings: Encodings | None = None
    spans: NDArray[np.int64] | None = None


class Contexts:
    """``rows`` has each token's place in ``words``, or ``blank`` if it is too rare to have a vector.

    A window holds twice ``window`` tokens on each side of a mention, and ``decay`` the weight of each
    place in it. ``weights`` has 1 / n for a token in a passage that the corpus holds n times.
    """

    def __init__(self, corpus: Corpus, window: int = 5, min_count: int = 2, seed: int = 1) -> None:
        self.corpus, self.window = corpus, window
        blind = LabeledCorpus(corpus, "category", ["all"], np.zeros(len(corpus.tokens), np.int32))
        with progress.task("Making vectors that are blind to the groups"), progress.silenced():
            network = build_network(blind, window=window, min_count=min_count)
            self.words, index = network.vocabulary.words, network.vocabulary.word_index
            self.blank = len(self.words)
            self.rows = np.array([index.get(word, self.blank) for word in corpus.words], np.int32)[
                corpus.tokens
            ]
            self.documents = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)
            self.weights = 1 / _repeats(corpus.tokens, self.documents)
            steps = np.arange(1, min(2 * window, int(corpus.lengths.max())) + 1)
            self.steps = np.concatenate([-steps[::-1], steps])
            self.decay = (1 / np.abs(self.steps)).astype(np.float32)
            self._by_word = np.argsort(self.rows, kind="stable")
            counts = np.bincount(self.rows, minlength=self.blank)[: self.blank]
            self._starts = np.concatenate([[0], np.cumsum(counts)])
            # The last column is 1, so that a sum of rows also counts them. The last row is the blank's.
            vectors = context_vectors(network.sense_context, counts, seed)
            self.vectors = np.pad(np.c_[vectors, np.ones(self.blank)], [(0, 1), (0, 0)]).astype(
                np.float32, order="C"
            )
            self.vectors[:, :-1] /= self._typical_distance(np.argsort(-counts, kind="stable")[:_SCALE_WORDS])

    def term(self, row: int) -> Term:
        positions = self._by_word[self._starts[row] : self._starts[row + 1]]
        return Term(self.words[row], positions, np.ones(len(positions), np.int64))

    def windows(self, positions: NDArray[np.int64], widths: NDArray[np.int64]) -> NDArray[np.int32]:
        """The windows of one term's mentions. Its own words are blanked: they would measure frequency."""
        words = np.empty((len(positions), len(self.steps)), np.int32)
        kernels.fill_windows(self.rows, self.documents, positions, widths, self.steps, self.blank, words)
        return words

    def _typical_distance(self, rows: NDArray[np.int64]) -> float:
        """The root mean square distance between the mean contexts of two of these words."""
        sums = np.zeros((len(rows), self.vectors.shape[1]), np.float32)
        for place, (_, positions, widths, *_) in enumerate(map(self.term, rows)):
            every = 1 + len(positions) // _SCALE_MENTIONS
            found = positions[::every].copy()
            windows, targets = self.windows(found, widths[: len(found)]), np.full(len(found), place)
            kernels.add_windows(windows, self.decay, self.weights[found], self.vectors, targets, sums)
        means = sums[:, :-1] / np.maximum(sums[:, -1:], 1e-9)
        return float(np.sqrt(2 * means.var(axis=0).sum())) or 1.0


def _repeats(tokens: NDArray[np.int32], documents: NDArray[np.int32]) -> NDArray[np.float32]:
    """For each token, how often the corpus has the commonest run of five tokens that it lies in."""
    repeats, runs = np.ones(len(tokens), np.float32), max(len(tokens) - REPEATED_TOKENS + 1, 0)
    digests = np.zeros(runs, np.uint64)
    for step in range(REPEATED_TOKENS):
        digests = (digests + tokens[step : step + runs].astype(np.uint64)) * _MIXER
    whole = documents[:runs] == documents[REPEATED_TOKENS - 1 :]
    _, kinds, sizes = np.unique(digests[whole], return_inverse=True, return_counts=True)
    counts = np.ones(runs, np.float32)
    counts[whole] = sizes[kinds]
    for step in range(REPEATED_TOKENS):
        np.maximum(repeats[step : step + runs], counts, out=repeats[step : step + runs])
    return repeats
