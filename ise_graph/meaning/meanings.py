"""The meanings of a corpus's words, as arrays beside its tokens. A question about them is counting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import numbers_of, positions_of
from ise_graph.corpus.mentions import Mentions
from ise_graph.corpus.sentences import flaws
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.runtime.errors import InputError, NotFoundError

THRESHOLD, SEED = 0.5, 1
ENOUGH = 20  # mentions to tell that a word has one meaning; among fewer, a meaning of a fifth is often unseen
CERTAIN = 255  # a confidence of 1, as a byte


class Recipe(NamedTuple):
    """What meanings are found with."""

    encoder: Encoder
    threshold: float = THRESHOLD
    seed: int = SEED


class Rule(NamedTuple):
    """Every word with so many mentions has meanings, also one that reaches them later."""

    recipe: Recipe
    min_count: int = ENOUGH


@dataclass(frozen=True, eq=False)
class Inventory:
    """One word's meanings. A number is for life: ``last`` is the highest that the word ever had.

    Row ``r`` of ``centers`` stands for the meaning ``numbers[r]``, so one that was merged has several.
    ``named`` and ``merged`` have the numbers that a person edited. ``evidence`` counts the mentions that
    were read, copies aside, and ``unsure`` those that had a low confidence when they were last clustered.
    A word that is ``pinned`` was asked for by name.
    """

    recipe: Recipe
    numbers: NDArray[np.uint16]
    centers: NDArray[np.float16]
    names: Mapping[int, str]
    contexts: Mapping[int, list[str]]
    last: int
    evidence: int
    unsure: int = 0
    named: frozenset[int] = frozenset()
    merged: frozenset[int] = frozenset()
    pinned: bool = False

    @property
    def status(self) -> str:
        if len(self.names) > 1:
            return "several meanings"
        return "one meaning" if self.evidence >= ENOUGH or self.merged else "too few mentions"


@dataclass(frozen=True, eq=False, repr=False)
class WordMeanings:
    """Mention ``m`` has the meaning ``numbers[m]``, or 0 if none fits, with ``confidence[m]`` in 255ths."""

    mentions: Mentions
    numbers: NDArray[np.uint16]
    confidence: NDArray[np.uint8]
    inventory: Inventory
    stored: bool = False

    @property
    def names(self) -> Mapping[int, str]:
        return self.inventory.names

    @property
    def encoder(self) -> str:
        return str(self.inventory.recipe.encoder)

    def examples(self, number: int, count: int) -> list[tuple[int, str]]:
        """Mentions with their sentences: the plainest prose among those of the highest confidence."""
        (own,) = np.nonzero(self.numbers == number)
        seen: dict[str, tuple[int, int]] = {}
        for mention in own[np.argsort(~self.confidence[own], kind="stable")][:ENOUGH].tolist():
            [sentence] = self.mentions.select([mention]).sentences
            seen.setdefault(sentence, (flaws(sentence), mention))
            if sum(not faults for faults, _ in seen.values()) >= count:
                break
        return [(seen[sentence][1], sentence) for sentence in sorted(seen, key=lambda s: seen[s][0])[:count]]

    def select(self, kept: NDArray[np.bool_]) -> Self:
        """The same meanings, with some of the mentions."""
        arrays = self.mentions.select(kept), self.numbers[kept], self.confidence[kept]
        return type(self)(*arrays, self.inventory, self.stored)

    def merged(self, numbers: Sequence[int]) -> Self:
        """The first of these meanings takes in the others, and keeps its number and name."""
        (keep, *others), old = numbers, self.inventory
        left = [number for number in old.names if number not in others]
        turns = sorted(
            (at, place, word) for place, n in enumerate(numbers) for at, word in enumerate(old.contexts[n])
        )
        contexts = list(dict.fromkeys(word for *_, word in turns))[: max(map(len, old.contexts.values()))]
        inventory = replace(
            old,
            numbers=np.where(np.isin(old.numbers, others), keep, old.numbers),
            names={number: old.names[number] for number in left},
            contexts={number: contexts if number == keep else old.contexts[number] for number in left},
            named=old.named - {*others},
            merged=old.merged - {*others} | {keep},
        )
        return replace(
            self, numbers=np.where(np.isin(self.numbers, others), keep, self.numbers), inventory=inventory
        )


@dataclass(frozen=True, eq=False, repr=False)
class Meanings:
    """Token ``t`` has the meaning ``numbers[t]`` of its word, or 0, with ``confidence[t]`` in 255ths.

    ``words`` has the words whose meanings are known, and may make their inventories on demand.
    """

    corpus: Corpus
    numbers: NDArray[np.uint16]
    confidence: NDArray[np.uint8]
    words: Mapping[str, Inventory] = field(default_factory=dict)
    rule: Rule | None = None

    @classmethod
    def none(cls, corpus: Corpus) -> Self:
        return cls(corpus, np.zeros(len(corpus.tokens), np.uint16), np.zeros(len(corpus.tokens), np.uint8))

    def positions(self, word: str) -> NDArray[np.int64]:
        known = numbers_of(self.corpus, [word])
        return positions_of(self.corpus, known[0]) if known else np.empty(0, np.int64)

    def of(self, mentions: Mentions) -> WordMeanings:
        """Of mentions that are single tokens of one known word."""
        at = mentions.positions
        return WordMeanings(mentions, self.numbers[at], self.confidence[at], self.words[mentions.word])

    def tokens_of(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """For each token, whether it is one of these words."""
        wanted = set(words)
        return np.array([word in wanted for word in self.corpus.words], bool)[self.corpus.tokens]

    def updated(self, found: Iterable[WordMeanings]) -> Self:
        numbers, confidence, words = self.numbers.copy(), self.confidence.copy(), dict(self.words)
        for own in found:
            numbers[own.mentions.positions], confidence[own.mentions.positions] = own.numbers, own.confidence
            words[own.mentions.word] = own.inventory
        return replace(self, numbers=numbers, confidence=confidence, words=words)

    def without(self, words: Iterable[str]) -> Self:
        gone = set(words)
        kept, left = ~self.tokens_of(gone), {w: own for w, own in self.words.items() if w not in gone}
        return replace(self, numbers=self.numbers * kept, confidence=self.confidence * kept, words=left)


def meaning_number(word: str, names: Mapping[int, str], meaning: int | str) -> int:
    """The number of a meaning that is given by its number or its name."""
    if isinstance(meaning, bool) or not isinstance(meaning, int | np.integer | str):
        raise InputError(f"A meaning is given by its number or its name, not as {meaning!r:.60}.")
    keys = {name: number for number, name in names.items()} | {str(number): number for number in names}
    if (key := str(meaning).strip()) in keys:
        return keys[key]
    known = "; ".join(f"{number} {name!r}" for number, name in names.items())
    raise NotFoundError(f"{word!r} has no meaning {meaning!r}. Its meanings are {known or 'unknown'}.")
