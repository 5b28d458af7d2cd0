"""The meanings of a corpus's words, by word: those that are stored, and the others as they are found."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.encoders import Encoder, choose_encoder
from ise_graph.induction.finding import Meanings, find_many, find_meanings
from ise_graph.induction.inventory import Inventory
from ise_graph.runtime.errors import InputError, NotFoundError, require_count
from ise_graph.runtime.progress import log
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, find_mentions
from ise_graph.text.sentences import flaws

T = TypeVar("T")
EncoderName = str | os.PathLike[str] | Encoder

THRESHOLD, SEED = 0.5, 1
_TYPICAL = 10
_CONTEXTS = 8


@dataclass(frozen=True)
class Recipe:
    """What a word's meanings were found with."""

    encoder: Encoder
    threshold: float
    seed: int


@dataclass(frozen=True, eq=False, repr=False)
class WordMeanings:
    """Mention ``m`` has the meaning ``numbers[m]``. A merge leaves gaps among the numbers.

    ``names``, ``contexts`` and ``typical`` (the best mentions to quote) have an entry for each number.
    """

    mentions: Mentions
    numbers: NDArray[np.int32]
    names: Mapping[int, str]
    contexts: Mapping[int, list[str]]
    typical: Mapping[int, list[int]]
    inventory: Inventory
    recipe: Recipe
    stored: bool = False
    edited: bool = False

    @classmethod
    def of(cls, found: Meanings, recipe: Recipe) -> Self:
        names = dict(enumerate(found.names, 1))
        contexts = {n: [word for word, _ in found.contexts[n - 1][:_CONTEXTS]] for n in names}
        typical = {number: found.typical(number, _TYPICAL).tolist() for number in names}
        return cls(found.mentions, found.numbers, names, contexts, typical, found.inventory, recipe)

    @property
    def encoder(self) -> str:
        return str(self.recipe.encoder)

    def examples(self, number: int, count: int) -> list[tuple[int, str]]:
        """Typical mentions with their sentences, prose first. If too few are left, others stand in."""
        typical = self.typical[number]
        others = np.flatnonzero(self.numbers == number)[: count * (len(typical) < count)].tolist()
        seen: dict[str, tuple[int, int]] = {}
        for mention in typical + others:
            [sentence] = self.mentions.select([mention]).sentences
            seen.setdefault(sentence, (flaws(sentence), mention))
            if sum(not faults for faults, _ in seen.values()) >= count:
                break
        return [(seen[sentence][1], sentence) for sentence in sorted(seen, key=lambda s: seen[s][0])[:count]]

    def select(self, kept: NDArray[np.bool_]) -> Self:
        """The same meanings, with some of the mentions."""
        moved = np.cumsum(kept) - 1
        typical = {number: [int(moved[m]) for m in own if kept[m]] for number, own in self.typical.items()}
        return replace(self, mentions=self.mentions.select(kept), numbers=self.numbers[kept], typical=typical)

    def merged(self, numbers: Sequence[int]) -> Self:
        """The first of these meanings takes in the others, and keeps its number and name."""
        keep, *others = numbers
        names = {number: name for number, name in self.names.items() if number not in others}

        def joined(lists: Mapping[int, list[T]], size: int) -> dict[int, list[T]]:
            turns = chain.from_iterable(zip_longest(*(lists[number] for number in numbers)))
            own = [item for item in dict.fromkeys(turns) if item is not None][:size]
            return {number: own if number == keep else lists[number] for number in names}

        return replace(
            self,
            numbers=np.where(np.isin(self.numbers, others), keep, self.numbers).astype(np.int32),
            names=names,
            contexts=joined(self.contexts, _CONTEXTS),
            typical=joined(self.typical, _TYPICAL),
            inventory=self.inventory.merged(keep, *others),
            edited=True,
        )


class Shelf(Protocol):
    """Where meanings are stored."""

    def words(self) -> list[str]: ...

    def read(self, mentions: Mentions) -> WordMeanings | None: ...


class Lexicon:
    """Stored meanings answer, unless an encoder, threshold or seed is neither the default nor theirs."""

    def __init__(
        self,
        corpus: Corpus,
        *,
        encoder: EncoderName | None = None,
        threshold: float | None = None,
        seed: int | None = None,
        shelf: Shelf | None = None,
    ) -> None:
        check_recipe(threshold, seed)
        self.corpus, self._shelf = corpus, shelf
        self._encoder, self._threshold, self._seed = encoder, threshold, seed
        self._known: dict[tuple[str, bytes], WordMeanings] = {}

    @cached_property
    def recipe(self) -> Recipe:
        """How meanings that are not stored are found. The first use may download the encoder."""
        threshold = THRESHOLD if self._threshold is None else float(self._threshold)
        seed = SEED if self._seed is None else int(self._seed)
        return Recipe(choose_encoder(self.corpus, self._encoder), threshold, seed)

    @property
    def stored_words(self) -> list[str]:
        return self._shelf.words() if self._shelf else []

    def of(self, word: str | Iterable[str] | Mentions) -> WordMeanings:
        """The meanings of a word, a phrase, a list of forms, or some mentions in this corpus."""
        mentions = word if isinstance(word, Mentions) else find_mentions(self.corpus, word)
        key = (mentions.word, mentions.positions.tobytes())
        if key not in self._known:
            self._known[key] = self._stored(mentions) or self._found(mentions)
        return self._known[key]

    def many(self, words: Sequence[Mentions]) -> Iterator[WordMeanings]:
        """``of`` for each, in order and in less time. What it gives is not kept."""
        stored = [self._stored(mentions) for mentions in words]
        found = self.find_all([mentions for mentions, own in zip(words, stored, strict=True) if not own])
        return (own or next(found) for own in stored)

    def find_all(self, words: Sequence[str] | Sequence[Mentions]) -> Iterator[WordMeanings]:
        """Many words' meanings, found anew and in order. A sentence that they share is encoded once."""
        recipe = self.recipe
        for found in find_many(
            self.corpus, words, recipe.encoder, threshold=recipe.threshold, seed=recipe.seed
        ):
            yield WordMeanings.of(found, recipe)

    def _accepts(self, recipe: Recipe) -> bool:
        """Whether meanings found in that way are what is asked for."""
        return (
            self._threshold in (None, THRESHOLD, recipe.threshold)
            and self._seed in (None, SEED, recipe.seed)
            and (self._encoder is None or self.recipe.encoder == recipe.encoder)
        )

    def _stored(self, mentions: Mentions) -> WordMeanings | None:
        stored = self._shelf.read(mentions) if self._shelf else None
        if stored is None or self._accepts(stored.recipe):
            return stored
        log.warning(
            f"The stored meanings of {mentions.word!r} have another encoder, threshold or seed. These are "
            "found anew, with numbers of their own, and are not stored."
        )
        return None

    def _found(self, mentions: Mentions) -> WordMeanings:
        recipe = self.recipe
        found = find_meanings(mentions, recipe.encoder, threshold=recipe.threshold, seed=recipe.seed)
        return WordMeanings.of(found, recipe)


def check_recipe(threshold: float | None, seed: int | None) -> None:
    """Refuse bad settings before a corpus is read or a model is fetched."""
    number = isinstance(threshold, int | float | np.number) and not isinstance(threshold, bool)
    if threshold is not None and not (number and 0 < threshold <= 1):
        raise InputError(f"The threshold is a number above 0 and at most 1, not {threshold!r}.")
    if seed is not None:
        require_count("seed", seed, 0)


def meaning_number(word: str, names: Mapping[int, str], meaning: int | str) -> int:
    """The number of a meaning that is given by its number or its name."""
    if isinstance(meaning, bool) or not isinstance(meaning, int | np.integer | str):
        raise InputError(f"A meaning is given by its number or its name, not as {meaning!r:.60}.")
    for number, name in names.items():
        if str(meaning).strip() in (str(number), name):
            return number
    known = "; ".join(f"{number} {name!r}" for number, name in names.items())
    raise NotFoundError(f"{word!r} has no meaning {meaning!r}. Its meanings are {known}.")
