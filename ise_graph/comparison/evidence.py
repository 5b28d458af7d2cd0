"""What a reader needs to believe a difference: the contexts that mark each side, and quotations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div

from ise_graph.comparison.contexts import Term
from ise_graph.comparison.contrast import Contrast, Found
from ise_graph.comparison.windows import count_contexts
from ise_graph.text.mentions import locate
from ise_graph.text.sentences import flaws, one_line, sentence_around

_LEAST_SCORE = 0.4
_SPARE = 2  # sentences that are read beyond those wanted


class Marks(NamedTuple):
    """The words that mark a side; for each, the mentions with it here and elsewhere; and quotations."""

    contexts: list[str]
    counts: list[tuple[int, int]]
    quotes: list[dict[str, str]]

    def columns(self, suffix: str = "", keys: tuple[str, str] = ("mentions", "elsewhere")) -> dict[str, Any]:
        pairs = zip(self.contexts, self.counts, strict=True)
        counts = [
            {"context": word, **dict(sorted(zip(keys, own, strict=True), reverse=not suffix))}
            for word, own in pairs
        ]
        return {
            f"contexts{suffix}": self.contexts,
            f"context_counts{suffix}": counts,
            f"quotes{suffix}": self.quotes,
        }


class Evidence:
    """Keeps arrays to work in, so each thread needs its own."""

    def __init__(self, contrast: Contrast, contexts: int, quotes: int) -> None:
        self._contrast, self._text = contrast, contrast.contexts
        self._contexts, self._quotes = contexts, quotes
        self._decay = self._text.decay * (np.abs(self._text.steps) <= self._text.window)
        self._slots = np.full(self._text.blank + 1, -1, np.int32)
        self._weights = np.zeros(len(self._slots), np.float32)

    def of(self, found: Found, *groups: int) -> list[Marks]:
        """What marks a group's mentions against all the others. A second group must be those others."""
        sides, documents = (found.sides != groups[0]).view(np.int8), self._text.documents[found.positions]
        # A document's mentions count as their root, so that one text's refrain does not speak for its group.
        crowds = np.searchsorted(documents, documents, "right") - np.searchsorted(documents, documents)
        weights = self._text.weights[found.positions] / np.sqrt(crowds, dtype=np.float32)
        room = min(found.windows.size, len(self._slots))
        words, seen = np.empty(room, np.int32), np.zeros((3, 2, room), np.float32)
        count = count_contexts(
            found.windows, self._decay, weights, sides, documents, self._slots, words, seen
        )
        totals = seen[0, :, :count].sum(axis=1) + 1e-9
        spread = (seen[2, :, :count].max(axis=0) >= 2).nonzero()[0]
        words, (mass, mentions, holders) = words[spread], seen.take(spread, axis=2)
        shared = np.outer(totals / totals.sum(), mass.sum(axis=0))
        apart, marks = kl_div(mass, shared).sum(axis=0), []
        for side, group in enumerate(groups):
            usual = self._contrast.counts[group].take(words) * (
                totals[side] / max(self._contrast.tokens[group], 1)
            )
            marking = ((mass[side] > np.maximum(shared[side], usual)) & (holders[side] >= 2)).nonzero()[0]
            # A context must stand out from the other side, and from the rest of its own group's text.
            scores = np.minimum(apart[marking], kl_div(mass[side, marking], usual[marking]))
            best = np.argsort(-scores, kind="stable")[: self._contexts]
            best = best[scores[best] >= _LEAST_SCORE * weights.mean()]
            contexts, inside = words[marking[best]], (sides == side).nonzero()[0]
            self._weights[contexts] = np.sqrt(scores[best])
            richness = self._weights.take(found.windows.take(inside, axis=0)) @ self._decay
            self._weights[contexts] = 0
            here, elsewhere = mentions[[side, 1 - side]][:, marking[best]].astype(int).tolist()
            names, positions = [self._text.words[word] for word in contexts.tolist()], found.positions[inside]
            quotes = self._quotations(
                found.term, found.chosen[inside], richness * np.sqrt(self._text.weights[positions])
            )
            marks.append(Marks(names, list(zip(here, elsewhere, strict=True)), quotes))
        return marks

    def _quotations(
        self, term: Term, chosen: NDArray[np.intp], richness: NDArray[np.float32]
    ) -> list[dict[str, str]]:
        """The sentences of the richest mentions that are in different documents and read differently.

        One that is no plain prose gives way to a somewhat poorer one that is.
        """
        corpus, read, plain = self._text.corpus, dict[str, tuple[int, str]](), 0
        positions = term.positions[chosen]
        while plain < self._quotes and len(read) < self._quotes + _SPARE and richness.max(initial=-1) >= 0:
            best = int(richness.argmax())
            document = corpus.documents[row := self._text.documents[positions[best]]]
            spans = locate(corpus, positions[[best]]) if term.spans is None else term.spans[chosen[[best]]]
            start, end = spans[0].tolist()
            first, last = sentence_around(document.text, start, end, corpus.tokenizer.language)
            richness[best] = -1
            if (text := one_line(corpus.tokenizer.quotable(document.text)[first:last])) not in read:
                read[text] = flaws(text), document.id
                plain += not read[text][0]
                richness[self._text.documents[positions] == row] = -1
        quoted = sorted(read, key=lambda text: read[text][0])[: self._quotes]
        return [{"document": read[text][1], "text": text} for text in quoted]


def repeated(contrast: Contrast, found: Found, side: int) -> float:
    """How much of a group's mentions, from 0 to 1, are repeats: in copied passages, or in one formula.

    A formula, such as "Read more in the User Guide", is a run of three tokens. Two may be a mere compound.
    """
    own, text = found.sides == side, contrast.contexts
    if not own.any():
        return 0.0
    middle = len(text.steps) // 2
    near = found.windows[own, max(middle - 2, 0) : middle + 2].astype(np.int64)
    runs = (near[:, :-1] * text.blank + near[:, 1:]) * 3 + np.arange(near.shape[1] - 1)
    known = runs[np.maximum(near[:, :-1], near[:, 1:]) < text.blank]
    formula = np.unique(known, return_counts=True)[1].max(initial=1) - 1
    return float(max(1 - text.weights[found.positions[own]].mean(), formula / len(near)))
