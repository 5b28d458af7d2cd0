"""What a reader needs to believe a difference: the contexts that mark each side, and quotations."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div

from ise_graph.comparison import kernels
from ise_graph.comparison.mentions import Contrast
from ise_graph.text.quotations import Quoter

_LEAST_SCORE = 1.0

Quote = dict[str, str]


class Evidence:
    def __init__(self, contrast: Contrast, contexts: int, quotes: int) -> None:
        self._contrast, self._mentions = contrast, contrast.mentions
        self._contexts, self._quotes = contexts, quotes
        self._rates = contrast.counts / np.maximum(contrast.tokens, 1)[:, None]
        self._slots = np.full(self._mentions.blank + 1, -1, np.int32)
        self._weights = np.zeros(len(self._slots), np.float32)
        self._quoter = Quoter(self._mentions.corpus)

    def of(self, found: NDArray[np.int64], windows: NDArray[np.int32]) -> list[tuple[list[str], list[Quote]]]:
        """For each side, the words that mark these mentions, and the mentions richest in those words."""
        mentions, sides = self._mentions, self._contrast.sides[found]
        # A word counts once a document, so that one text's refrain does not speak for its group.
        room = min(windows.size, len(self._slots))
        words, seen = np.empty(room, np.int32), np.zeros((2, room), np.int32)
        count = kernels.count_documents(windows, sides, mentions.documents[found], self._slots, words, seen)
        words, seen = words[:count], seen[:, :count]
        seen[:, (words == mentions.blank).argmax()] = 0
        totals, repeated = seen.sum(axis=1), (np.maximum(*seen) >= 2).nonzero()[0]
        words, seen = words[repeated], seen.take(repeated, axis=1)
        shared = np.outer(totals / totals.sum(), seen.sum(axis=0))
        evidence = []
        for side in (0, 1):
            usual = totals[side] * self._rates[side].take(words)
            marking = (seen[side] > np.maximum(np.maximum(shared[side], usual), 1)).nonzero()[0]
            # A context must stand out from the other side, and from the rest of its own group's text.
            scores = np.minimum(
                kl_div(seen.take(marking, axis=1), shared.take(marking, axis=1)).sum(axis=0),
                kl_div(seen[side, marking], usual[marking]),
            )
            best = np.argsort(-scores, kind="stable")[: self._contexts]
            best = best[scores[best] >= _LEAST_SCORE]
            contexts, inside = words[marking[best]], (sides == side).nonzero()[0]
            self._weights[contexts] = np.sqrt(scores[best])
            richness = np.einsum("mw->m", self._weights.take(windows.take(inside, axis=0)))
            self._weights[contexts] = 0
            quotes = self._quotations(found[inside], richness)
            evidence.append(([mentions.words[word] for word in contexts.tolist()], quotes))
        return evidence

    def _quotations(self, found: NDArray[np.int64], richness: NDArray[np.float32]) -> list[Quote]:
        """The richest mentions that are in different documents and read differently."""
        quotes: dict[str, str] = {}
        while len(quotes) < self._quotes and richness.max(initial=-1) >= 0:
            best = richness.argmax()
            richness[best] = -1
            quotation = self._quoter.at(int(self._mentions.positions[found[best]]))
            if quotation.text not in quotes.values():
                quotes.setdefault(quotation.document, quotation.text)
        return [{"document": document, "text": text} for document, text in quotes.items()]
