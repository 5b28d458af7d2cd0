"""A meaning's name, as in "bank (shore, river bank)", and the words that stand near it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import locate
from ise_graph.corpus.mentions import Mentions
from ise_graph.corpus.tokens.languages import stop_list
from ise_graph.meaning.clustering import SAMPLE
from ise_graph.meaning.meanings import ENOUGH, Inventory, WordMeanings
from ise_graph.sense.model.geometry import unit

_CONTEXTS = 8  # words that are listed, from as many tokens around a mention
_NEAR = 0.7  # the usual cosine of two mentions of one word; a word that is further off misleads
_PHRASE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,3}")


class Namer:
    """``others`` has the words whose meanings can name another's."""

    def __init__(self, corpus: Corpus, others: Mapping[str, Inventory]) -> None:
        self._corpus, self._idle = corpus, stop_list(corpus.tokenizer.language, False)
        self._counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
        self._telling = np.array([self._tells(word) for word in corpus.words], bool)
        usable = sorted(word for word, own in others.items() if self._tells(word) and own.centers.size)
        self._words = [word for word in usable for _ in others[word].centers]
        self._centers = unit(np.vstack([others[word].centers for word in usable])) if usable else None

    def described(self, found: WordMeanings, distinct: NDArray[np.bool_]) -> WordMeanings:
        """With contexts, and with a name for each meaning whose name is empty."""
        inventory, word = found.inventory, found.mentions.word.partition(", ")[0].replace("_", " ")
        names, contexts = dict(inventory.names), {}
        samples = {n: found.mentions.select(_spread(distinct & (found.numbers == n))) for n in names}
        around = {number: sample.neighbors(_CONTEXTS // 2) for number, sample in samples.items()}
        for number, sample in samples.items():
            rivals = np.vstack([around[number][:0], *(own for n, own in around.items() if n != number)])
            marking = self._marking(around[number], rivals, word)
            contexts[number] = [self._corpus.words[token] for token in marking]
            if names[number]:
                continue
            parts: list[str] = []
            if len(names) > 1:
                phrase = self._phrase(sample, around[number], rivals, word)
                nearest, seen = self._nearest(inventory, number), [word, *phrase.split()]
                near = _unlike([other for other, cosine in nearest if cosine > _NEAR], seen)[:2]
                further = [] if phrase else [other for other, _ in nearest]
                parts = _unlike([*near, *contexts[number], *further], seen)
                parts = [*parts[: max(len(near), 1)], phrase] if phrase else parts[:2]
            name = f"{word} ({', '.join(parts)})" if parts else word
            names[number] = f"{name} #{number}" if name in names.values() else name
        return replace(found, inventory=replace(inventory, names=names, contexts=contexts))

    def _nearest(self, inventory: Inventory, number: int) -> list[tuple[str, float]]:
        """Words with a meaning that is near this one, and nearer to it than to the word's others."""
        if self._centers is None or not inventory.centers.size:
            return []
        cosines, own = unit(inventory.centers) @ self._centers.T, inventory.numbers == number
        near, rival = cosines[own].max(axis=0, initial=-1), cosines[~own].max(axis=0, initial=-1)
        best = np.argpartition(-near, min(ENOUGH, len(near) - 1))[:ENOUGH]
        ranked = best[np.lexsort((best, -near[best]))]
        return [(self._words[row], near[row]) for row in ranked if near[row] > rival[row]]

    def _marking(self, around: NDArray[np.int32], rivals: NDArray[np.int32], word: str) -> list[int]:
        """The tokens that are in ``around`` more than beside the other meanings, or than anywhere."""
        tokens, counts = np.unique(around[around >= 0], return_counts=True)
        rivals = np.sort(rivals, axis=None)
        beside = np.searchsorted(rivals, tokens, "right") - np.searchsorted(rivals, tokens)
        elsewhere = (self._counts[tokens] - counts) / max(len(self._corpus.tokens) - counts.sum(), 1)
        rates = np.maximum(beside / max(len(rivals), 1), elsewhere).clip(0)
        scores = (counts - 1) * np.log(counts / (around.size * rates + 1)) * self._telling[tokens]
        cut = np.sort(scores)[-ENOUGH:][:1].max(initial=1e-9)
        ranked = sorted(
            (-scores[at], self._corpus.words[tokens[at]], tokens[at]) for at in np.flatnonzero(scores >= cut)
        )
        return [int(token) for _, other, token in ranked if other != word][:_CONTEXTS]

    def _phrase(
        self, sample: Mentions, around: NDArray[np.int32], rivals: NDArray[np.int32], word: str
    ) -> str:
        """The word with its most telling next token, as they were most often written."""
        beside = slice(_CONTEXTS // 2 - 1, _CONTEXTS // 2 + 1)
        for token in self._marking(around[:, beside], rivals[:, beside], word)[:3]:
            rows, sides = (own[:ENOUGH] for own in np.nonzero(around[:, beside] == token))
            some, written = sample.select(rows), Counter[str]()
            spans = locate(self._corpus, some.positions + np.where(sides, some.widths, -1))
            for text, start, end, (first, last) in zip(
                some.texts, some.starts, some.ends, spans, strict=True
            ):
                written[" ".join(text[min(start, first) : max(end, last)].lower().split())] += 1
            if (
                (phrase := max(written, key=written.__getitem__))
                and written[phrase] > 1
                and _PHRASE.fullmatch(phrase)
            ):
                return phrase
        return ""

    def _tells(self, word: str) -> bool:
        letters = sum(map(str.isalpha, word))
        return word not in self._idle and letters > word.isascii() and not any(map(str.isdigit, word))


def _spread(chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(chosen)
    return rows[:: len(rows) // SAMPLE + 1]


def _unlike(words: list[str], seen: list[str]) -> list[str]:
    """Those that are no form of each other, or of one that was seen."""
    kept: list[str] = []
    for word in (word.replace("_", " ") for word in words):
        stems = ((other, -(-min(len(word), len(other)) * 2 // 3)) for other in seen + kept)
        if not any(word[:size] == other[:size] for other, size in stems):
            kept.append(word)
    return kept
