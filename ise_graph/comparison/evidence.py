"""What a reader needs to believe a difference: its kind, a sentence, each side's contexts, and quotations."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.special import kl_div

from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.locating import locate
from ise_graph.corpus.quoting import quote_at
from ise_graph.corpus.sentences import flaws, one_line

_MOST = 0.5  # of a side's mentions, or of a gap, decide its kind
_LEAST_SCORE = 0.4  # of a context, in nats
_SAMPLE = 60  # mentions of a side, in which names and formulas are sought
_NAME = regex.compile(r"\p{Lu}\p{Ll}[\w'’]*+(?: \p{Lu}\p{Ll}[\w'’]*+){0,2}")
_NAME_BEFORE = regex.compile(r"(?r)(?:\b\p{Lu}\p{Ll}+ ){0,2}")
_IN_SENTENCE = regex.compile(r"(?<=[\p{L},]\s)")
_CAPITAL_NOUNS = ("de", "lb")
_ARTICLE = regex.compile(
    r"(?i)(?<=\b(?:d(?:e[rnms]|ie|as)|(?:[kmds]?ein|ihr|unser|dies|jed|all|viel|\w+(?:ig|isch|lich))(?:e[rnms]?)?"
    r"|[ai]m|[ai]ns|zu[mr]|vom|beim|zwei|drei|\d+)\s(?-i:\p{Ll}+e[rnms]?\s)?)"
)


class Detail(NamedTuple):
    """How much of a side is shown, and how many more sentences are read in search of plain ones."""

    contexts: int
    quotes: int
    spare: int


SLIGHT, USUAL, FULL = Detail(6, 1, 0), Detail(6, 1, 4), Detail(15, 5, 4)


class Side:
    """The mentions of a word at ``own``, beside those at ``other``."""

    def __init__(
        self,
        reader: Reader,
        uses: Uses,
        own: NDArray[np.bool_],
        other: NDArray[np.bool_],
        detail: Detail = USUAL,
    ) -> None:
        self._detail = detail
        self._reader, self._uses, self.own, self._other = reader, uses, own, other
        self._corpus, self._rows = uses.mentions.corpus, np.flatnonzero(own & uses.readable)

    @cached_property
    def shares(self) -> list[float]:
        """Of each meaning, among all the side's mentions, some of which may fit none."""
        numbers = self._uses.numbers[self.own]
        return [
            float((numbers == n).mean()) if len(numbers) else np.nan for n in sorted(self._uses.names or ())
        ]

    @cached_property
    def formula(self) -> tuple[float, int, int]:
        """The share that is in the commonest run of three tokens, one such mention, and the run's start.

        Two tokens may be a mere compound.
        """
        sample = self._rows[:: len(self._rows) // _SAMPLE + 1]
        near = self._uses.mentions.select(sample).neighbors(2).astype(np.int64)
        runs = (near[:, :-1] * len(self._corpus.words) + near[:, 1:]) * 3 + np.arange(3)
        rows, starts = np.nonzero(np.minimum(near[:, :-1], near[:, 1:]) >= 0)
        if not len(rows):
            return 0.0, 0, 0
        _, firsts, counts = np.unique(runs[rows, starts], return_index=True, return_counts=True)
        first = firsts[counts.argmax()]
        return (counts.max() - 1) / len(near), sample[rows[first]], starts[first] - 2

    @cached_property
    def repeated(self) -> float:
        copied = 1 - self._uses.weights[self._rows].mean() if len(self._rows) else 0
        return float(max(copied, self.formula[0]))

    @cached_property
    def name(self) -> str:
        """The commonest name that the word is part of, if it is mostly written as one."""
        mentions = self._uses.mentions.select(self._rows[:: len(self._rows) // _SAMPLE + 1])
        names, plain, nouns = Counter[str](), 0, 0
        for row, start in zip(mentions.rows.tolist(), mentions.starts.tolist(), strict=True):
            text = self._corpus.documents[row].text
            if not (name := _NAME.match(text, start)):
                plain += 1
            elif _IN_SENTENCE.match(text, start):
                names[_NAME_BEFORE.match(text, 0, start)[0] + name[0]] += 1
            nouns += self._corpus.tokenizer.language in _CAPITAL_NOUNS and bool(_ARTICLE.match(text, start))
        # Where every noun has a capital, a name is one that goes without an article.
        return names.most_common(1)[0][0] if names.total() > max(plain, 1, 5 * nouns) else ""

    def columns(self, suffix: str, keys: tuple[str, str]) -> dict[str, Any]:
        marks = self.marks
        counts = [{"context": word, keys[0]: here, keys[1]: there} for word, here, there in marks]
        return {
            f"contexts{suffix}": [word for word, *_ in marks],
            f"context_counts{suffix}": counts,
            f"quotes{suffix}": self.quotations(),
        }

    def sentence(self, kind: str) -> str:
        if kind == "meaning":
            own, other = (
                (self._uses.numbers[side] == self.favorite).mean() for side in (self.own, self._other)
            )
            name = (self._uses.names or {}).get(self.favorite, "uses that fit no meaning")
            if own > _MOST >= other:
                return f"mostly {name}, {own:.0%}"
            return f"more often {name}, {own:.0%} against {other:.0%}"
        if kind == "formula" and self.formula[0] >= _MOST:
            mentions, (_, row, start) = self._uses.mentions, self.formula
            ends = mentions.positions[row] + start + np.array([0, 1 + mentions.widths[row]])
            (first, _), (_, last) = locate(self._corpus, ends)
            text = self._corpus.tokenizer.quotable(self._corpus.documents[mentions.rows[row]].text)
            phrase = text[min(first, mentions.starts[row]) : max(last, mentions.ends[row])]
            return f'mostly in "{one_line(phrase)}"'
        if kind == "formula" and self.repeated >= _MOST:
            return "mostly in copied text"
        near = ", ".join(word for word, *_ in self.marks[:3])
        if kind == "name" and self.name:
            return f"a name, as in {self.name}" + f", near {near}" * bool(near)
        return f"near {near}" if near else "no word stands out near it"

    @cached_property
    def favorite(self) -> int:
        """The meaning in which the side is furthest ahead of the other. 0 is none."""
        numbers = self._uses.numbers
        own, other = (np.bincount(numbers, side / max(side.sum(), 1)) for side in (self.own, self._other))
        return int((own - other + 1e-9 * own).argmax())

    @cached_property
    def marks(self) -> list[tuple[str, int, int]]:
        """The words that are near it here more than there, with each side's mentions that have them."""
        uses, (around, words, kinds, pulls) = self._uses, self._uses.surroundings
        mass, other = (
            np.bincount(kinds, (pulls * side[:, None]).ravel()) for side in (self.own, self._other)
        )
        # A context must stand out from the other side, and from the text at large.
        expected = (mass + other) * mass.sum() / max(mass.sum() + other.sum(), 1e-9)
        usual = self._reader.rates[words] * mass.sum()
        (best,) = np.nonzero(
            (mass > np.maximum(expected, usual)) & self._reader.telling[words] & (words >= 0)
        )
        mass, other, expected, usual = (values[best] for values in (mass, other, expected, usual))
        scores = np.minimum(
            kl_div(mass, expected) + kl_div(other, mass + other - expected), kl_div(mass, usual)
        )
        order = np.argsort(-scores, kind="stable")[: 3 * self._detail.contexts]
        marks, documents = list[tuple[str, int, int]](), uses.mentions.rows
        for word in words[best[order[scores[order] >= _LEAST_SCORE * pulls.max(axis=1).mean()]]].tolist():
            near = np.flatnonzero(around.ravel() == word) // around.shape[1]
            here, there = (near[side[near]] for side in (self.own, self._other))
            if documents[here[0]] != documents[here[-1]] and len(marks) < self._detail.contexts:
                marks.append((self._corpus.words[word], len(set(here.tolist())), len(set(there.tolist()))))
        return marks

    def quotations(self) -> list[dict[str, Any]]:
        """The most typical mentions of the side and least of the other, from different documents.

        One that is no plain prose gives way to a somewhat less typical one that is.
        """
        uses, rows, corpus = self._uses, self._rows, self._corpus
        own, other = (uses.weights * side / (uses.weights @ side + 1e-9) for side in (self.own, self._other))
        typical = uses.vectors[rows] @ ((2 * own - other).astype(np.float32) @ uses.vectors)
        rows = rows[np.lexsort((-typical, uses.numbers[rows] != self.favorite))]
        rows = rows[np.sort(np.unique(uses.mentions.rows[rows], return_index=True)[1])]
        (_, count, spare), read = self._detail, dict[str, tuple[int, dict[str, Any]]]()
        for row in rows[: count + spare].tolist():
            quote = quote_at(corpus, uses.mentions.rows[row], *_span(uses, row))
            shown = {
                "document": quote.document,
                "text": quote.sentence,
                "start": quote.start,
                "end": quote.end,
            }
            read.setdefault(quote.sentence, (flaws(quote.sentence), shown))
            if sum(not faults for faults, _ in read.values()) >= count:
                break
        return [quote for _, quote in sorted(read.values(), key=lambda pair: pair[0])[:count]]


def _span(uses: Uses, row: int) -> tuple[int, int]:
    return int(uses.mentions.starts[row]), int(uses.mentions.ends[row])


def kind_of(uses: Uses, a: Side, b: Side, colored: bool) -> str:
    """A name or a formula on either side is what differs. Else it is meaning, if shares make the gap.

    A word with little meaning of its own is ``colored`` by its surroundings, and clustered by those. Its
    gap is mostly the one that all words share.
    """
    if a.name or b.name:
        return "name"
    if max(a.repeated, b.repeated) >= _MOST:
        return "formula"
    if len(uses.names or ()) < 2 or colored:
        return "subject"
    (rows,) = np.nonzero((a.own | b.own) & uses.readable)
    points, numbers, weights = uses.points(rows), uses.numbers[rows], uses.weights[rows]
    pulls = np.subtract(*(weights * side.own[rows] / (weights @ side.own[rows]) for side in (a, b)))
    # The gap that the shares alone would make, if each mention lay at the center of its meaning
    by_shares = (np.bincount(numbers, pulls) / np.bincount(numbers, weights).clip(1e-9))[numbers] * weights
    gap, explained = np.array([pulls, by_shares], np.float32) @ points
    return "meaning" if explained @ gap >= _MOST * (gap @ gap) else "subject"
