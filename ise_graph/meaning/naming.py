"""A meaning's name, as in "bank (shore, river bank)", and the words that stand near it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.tokens.languages import stop_list
from ise_graph.corpus.tokens.lemmas import has_lemmas, lemma
from ise_graph.meaning.clustering import SAMPLE
from ise_graph.meaning.meanings import ENOUGH, Inventory, WordMeanings
from ise_graph.meaning.phrases import OFTEN, Phrases
from ise_graph.sense.model.geometry import unit

_CONTEXTS = 8  # words that are listed, from as many tokens around a mention
_NEAR = 0.7  # the usual cosine of two mentions of one word; a word that is further off misleads


class Namer:
    """``others`` has the words whose meanings can name another's."""

    def __init__(self, corpus: Corpus, others: Mapping[str, Inventory]) -> None:
        self._corpus, self._idle = corpus, stop_list(corpus.tokenizer.language, False)
        self._counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
        self._telling = np.array([self._tells(word) for word in corpus.words], bool)
        self._phrases = Phrases(corpus, self._tells)
        usable = sorted(word for word, own in others.items() if self._tells(word) and own.centers.size)
        self._words = [word for word in usable for _ in others[word].centers]
        self._centers = unit(np.vstack([others[word].centers for word in usable])) if usable else None

    def described(self, found: WordMeanings, distinct: NDArray[np.bool_]) -> WordMeanings:
        """With contexts, and with a name for each meaning whose name is empty."""
        inventory, word = found.inventory, found.mentions.word.partition(", ")[0].replace("_", " ")
        names, contexts = dict(inventory.names), {}
        samples = {n: found.mentions.select(_spread(distinct & (found.numbers == n))) for n in names}
        around = {number: sample.neighbors(_CONTEXTS // 2) for number, sample in samples.items()}
        phrases = self._phrases.typical(samples) if len(names) > 1 and not all(names.values()) else {}
        for number in samples:
            rivals = np.vstack([around[number][:0], *(own for n, own in around.items() if n != number)])
            marking = self._marking(around[number], rivals, word)
            contexts[number] = [self._corpus.words[token] for token in marking]
            if names[number]:
                continue
            parts = []
            if phrases:
                near = {self._corpus.words[t]: (around[number] == t).any(axis=1).mean() for t in marking}
                parts = self._parts(word, self._nearest(inventory, number), near, phrases[number])
            name = f"{word} ({', '.join(parts)})" if parts else word
            names[number] = f"{name} #{number}" if name in names.values() else name
        return replace(found, inventory=replace(inventory, names=names, contexts=contexts))

    def _parts(
        self, word: str, nearest: list[tuple[str, float]], contexts: Mapping[str, float], phrase: str
    ) -> list[str]:
        """Words that mean nearly the same, or else words that stand near it, and then its phrase."""
        seen = [word, *phrase.replace("-", " ").split()]
        same = self._unlike([other for other, cosine in nearest if cosine > _NEAR], seen)
        if not phrase:
            return self._unlike([*same, *contexts, *(other for other, _ in nearest)], seen)
        plain = not any(self._tells(other) and other != word for other in seen)
        beside = [other for other, share in contexts.items() if plain or share >= OFTEN]
        return [*(same or self._unlike(beside, seen)[:1]), phrase]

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

    def _unlike(self, words: list[str], seen: list[str]) -> list[str]:
        """The first two that are no form of each other, or of one that was seen."""
        kept: list[str] = []
        for word in (word.replace("_", " ") for word in words):
            if len(kept) < 2 and not any(self._akin(word, other) for other in seen + kept):
                kept.append(word)
        return kept

    def _akin(self, word: str, other: str) -> bool:
        size, language = -(-min(len(word), len(other)) * 2 // 3), self._corpus.tokenizer.language or ""
        return word[:size] == other[:size] or (
            has_lemmas(language) and lemma(word, language) == lemma(other, language)
        )

    def _tells(self, word: str) -> bool:
        letters = sum(map(str.isalpha, word))
        return word not in self._idle and letters > word.isascii() and not any(map(str.isdigit, word))


def _spread(chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(chosen)
    return rows[:: len(rows) // SAMPLE + 1]
