"""Each mention of a word as a point: the vectors of the words around it."""

from functools import cached_property, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.comparison import kernels
from ise_graph.comparison.inference import Sample
from ise_graph.identities.groups import Groups
from ise_graph.model.embedding import Embedding
from ise_graph.model.geometry import spread_out
from ise_graph.network.vocabulary import unknown_word
from ise_graph.runtime.errors import InputError
from ise_graph.text.corpus import Corpus

_SCALE_WORDS = 1000
_SCALE_MENTIONS = 500
_ADDED_VARIANCE = 0.5  # of the mean direction's, so that whitening does not blow up empty directions


class Mentions:
    """A corpus laid out for reading windows, with the vectors of a run that never saw the groups.

    A mention is a number ``m``: the token ``positions[m]`` of the corpus. Words are rows of ``words``.
    """

    def __init__(self, corpus: Corpus, blind: Embedding) -> None:
        if len(blind.vocabulary.identities) != 1:
            raise InputError("Vectors that were trained on the groups would make the p-values false.")
        self.corpus, self.words = corpus, blind.vocabulary.words
        self._index = blind.vocabulary.word_index
        self.blank = len(self.words)
        rows = np.array([self._index.get(word, -1) for word in corpus.words], np.int32)[corpus.tokens]
        self.positions = np.flatnonzero(rows >= 0)
        self.rows = rows[self.positions]
        self.documents = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)[self.positions]
        window = self._window = min(blind.settings.window, int(corpus.lengths.max()))
        # A gap of blanks around each document keeps every window inside it.
        self._places = np.arange(len(self.rows)) + (self.documents.astype(np.int64) + 1) * window
        self._text = np.full(len(self.rows) + (len(corpus) + 1) * window, self.blank, np.int32)
        self._text[self._places] = self.rows
        self._windows = sliding_window_view(self._text, 2 * window + 1)
        own = self._windows[:, window]
        others = reduce(np.logical_or, ((near != self.blank) & (near != own) for near in self._windows.T))
        self.has_context = others[self._places - window]
        self._by_word = np.argsort(self.rows, kind="stable")
        counts = np.bincount(self.rows, minlength=self.blank)
        self._starts = np.concatenate([[0], np.cumsum(counts)])
        # The last column is 1, so that a sum of rows also counts them. The last row is the blank's.
        self.vectors = np.zeros((self.blank + 1, blind.vector_size + 1), np.float32)
        self.vectors[:-1, :-1] = _whitened(spread_out(blind.context_vectors, counts), counts)
        self.vectors[:-1, -1] = 1
        self.vectors[:, :-1] /= self._typical_distance(np.argsort(-counts, kind="stable")[:_SCALE_WORDS])

    def row(self, word: str) -> int:
        word = self.corpus.tokenizer.normalize(str(word))
        if word not in self._index:
            raise unknown_word(word, self.words)
        return self._index[word]

    def of(self, row: int) -> NDArray[np.int64]:
        """A word's mentions, in the order of the text."""
        return self._by_word[self._starts[row] : self._starts[row + 1]]

    def windows(self, mentions: NDArray[np.int64]) -> NDArray[np.int32]:
        """The windows of one word's mentions. The word itself is blanked: it would measure frequency."""
        words = self._windows[self._places[mentions] - self._window]
        np.putmask(words, words == self.rows[mentions, None], self.blank)
        return words

    def context_counts(self, chosen: NDArray[np.bool_]) -> NDArray[np.float32]:
        """For each mention, how many of the chosen mentions have it in their window."""
        marks = np.zeros(len(self._text), np.float32)
        marks[self._places] = chosen
        return np.convolve(marks, np.ones(2 * self._window + 1, np.float32), "same")[self._places] - chosen

    def _typical_distance(self, rows: NDArray[np.int64]) -> float:
        """The root mean square distance between the mean contexts of two of these words."""
        spaced = (found[:: 1 + len(found) // _SCALE_MENTIONS] for found in map(self.of, rows))
        contexts = (self.vectors.take(self.windows(found).ravel(), axis=0) for found in spaced)
        sums = np.array([np.einsum("cd->d", vectors) for vectors in contexts])
        means = sums[:, :-1] / np.maximum(sums[:, -1:], 1)
        return float(np.sqrt(2 * means.var(axis=0).sum())) or 1.0


class Contrast:
    """The mentions of two groups."""

    def __init__(self, mentions: Mentions, groups: Groups, remove_shift: bool = True) -> None:
        self.mentions = mentions
        self.sides, self.units = groups.sides[mentions.positions], groups.units[mentions.positions]
        self._usable = (self.sides >= 0) & mentions.has_context
        self.counts = np.array(
            [np.bincount(mentions.rows[self.sides == side], minlength=mentions.blank) for side in (0, 1)]
        )
        self.tokens = np.array([(groups.sides == side).sum() for side in (0, 1)])
        self._remove_shift = remove_shift

    def of(self, row: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """A word's mentions in the two groups that have any context, and their windows."""
        found = self.mentions.of(row)
        found = found[self._usable[found]]
        return found, self.mentions.windows(found)

    def documents(self, row: int) -> list[int]:
        """How many documents of each side hold the word."""
        found = self.mentions.of(row)
        documents, sides = self.mentions.documents[found], self.sides[found]
        parts = (documents[sides == side] for side in (0, 1))
        return [int(np.count_nonzero(part[1:] != part[:-1])) + (len(part) > 0) for part in parts]

    def sample(self, found: NDArray[np.int64], windows: NDArray[np.int32]) -> Sample:
        """These mentions' contexts, summed for each unit and side."""
        units, places = np.unique(self.units[found], return_inverse=True)
        vectors = self.mentions.vectors
        width = vectors.shape[1]
        cells, base = np.zeros((len(units), 2, 2 * width), np.float32), np.zeros((2, 2 * width))
        kernels.fill_cells(windows, places, self.sides[found], vectors, self._totals, units, cells, base)
        # The shift is that of the other words, or a word could explain itself away.
        base[:, width:] = self._total - base[:, :width]
        return Sample(cells, base, self._remove_shift)

    @cached_property
    def _total(self) -> NDArray[np.float64]:
        return self._totals.sum(axis=0, dtype=np.float64)

    @cached_property
    def _totals(self) -> NDArray[np.float32]:
        """Units x sides x columns: the summed contexts of all words."""
        mentions, totals = self.mentions, []
        shape = (int(self.units.max()) + 1, len(mentions.vectors))
        for side in (0, 1):
            weights = mentions.context_counts(self.sides == side)
            used = weights > 0
            totals.append(
                csr_array((weights[used], (self.units[used], mentions.rows[used])), shape=shape)
                @ mentions.vectors
            )
        return np.stack(totals, axis=1)


def _whitened(vectors: NDArray[np.float32], counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Even out the directions in which tokens vary. Otherwise the noise in a few drowns the others."""
    variances, axes = np.linalg.eigh((vectors.T * (counts / counts.sum())) @ vectors)
    return vectors @ (axes / np.sqrt(variances + _ADDED_VARIANCE * variances.mean() + 1e-12)) @ axes.T
