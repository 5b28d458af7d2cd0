"""What a reader needs to believe a difference: the contexts that mark each side, and quotations."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from ise_graph.analysis.mentions import Contrast
from ise_graph.analysis.quotations import Quoter

Quote = dict[str, str]


class Evidence:
    def __init__(self, contrast: Contrast, contexts: int, quotes: int) -> None:
        self._contrast, self._mentions = contrast, contrast.mentions
        self._contexts, self._quotes = contexts, quotes
        self._rates = contrast.counts / contrast.tokens[:, None]
        self._quoter = Quoter(self._mentions.corpus)

    def of(self, found: NDArray[np.int64], windows: NDArray[np.int32]) -> list[tuple[list[str], list[Quote]]]:
        """For each side, the words that mark these mentions, and the mentions richest in those words."""
        mentions, sides = self._mentions, self._contrast.sides[found]
        # A word counts once a document, so that one text's refrain does not speak for its group.
        cells = mentions.documents[found].astype(np.int64) * 2 + sides
        pairs = np.sort(((windows.astype(np.int64) << 32) | cells[:, None])[windows != mentions.blank])
        pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
        starts = np.append(True, pairs[1:] >> 32 != pairs[:-1] >> 32)
        words = pairs[starts] >> 32
        seen = np.bincount(2 * (np.cumsum(starts) - 1) + (pairs & 1), minlength=2 * len(words)).reshape(-1, 2)
        totals, sides_evidence = seen.sum(axis=0), []
        for side in (0, 1):
            # Expected at its rate near the word on both sides, or anywhere in the group if that is higher.
            expected = totals[side] * np.maximum(seen.sum(axis=1) / totals.sum(), self._rates[side, words])
            own = seen[:, side]
            scores = np.where((own > expected) & (own >= 2), rel_entr(own, expected) - own + expected, 0)
            best = np.argsort(-scores, kind="stable")[: self._contexts]
            best = best[scores[best] > 0]
            richness = (windows[sides == side, :, None] == words[best]).any(axis=1) @ np.sqrt(scores[best])
            ranked = found[sides == side][np.argsort(-richness, kind="stable")]
            sides_evidence.append(([mentions.words[word] for word in words[best]], self._quotations(ranked)))
        return sides_evidence

    def _quotations(self, ranked: NDArray[np.int64]) -> list[Quote]:
        """The first mentions that are in different documents and read differently."""
        quotes: dict[str, str] = {}
        for mention in ranked:
            quotation = self._quoter.at(int(self._mentions.positions[mention]))
            if quotation.text not in quotes.values():
                quotes.setdefault(quotation.document, quotation.text)
            if len(quotes) == self._quotes:
                break
        return [{"document": document, "text": text} for document, text in quotes.items()]
