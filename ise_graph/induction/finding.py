"""A word's meanings from its mentions, blind to identities and metadata."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.encoders import Encoder
from ise_graph.induction.encodings import Encodings
from ise_graph.induction.grouping import group
from ise_graph.induction.guessing import guess_rows
from ise_graph.induction.inventory import Inventory
from ise_graph.induction.naming import describe
from ise_graph.induction.neighbors import find_originals
from ise_graph.induction.passages import Passage, passages_of
from ise_graph.runtime.errors import InputError, require_count
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, find_mentions

SAMPLE = 320  # distinct mentions that are clustered


@dataclass(frozen=True, eq=False, repr=False)
class Meanings:
    """Mention ``m`` has the meaning ``numbers[m]``, counted from 1 by falling frequency.

    ``originals[m]`` is the first of the mentions that are copies of each other. ``encoded`` lists the
    random sample of these that was clustered, and ``vectors`` has their unit vectors. ``typicality`` is
    higher for a better example of its meaning, and NaN outside the sample. ``names`` and ``contexts`` have
    an entry a meaning, in order.
    """

    mentions: Mentions
    encoder: Encoder
    numbers: NDArray[np.int32]
    typicality: NDArray[np.float32]
    originals: NDArray[np.int64]
    names: list[str]
    contexts: list[list[tuple[str, int]]]
    inventory: Inventory
    encoded: NDArray[np.int64]
    vectors: NDArray[np.float16]

    def typical(self, number: int, count: int = 3) -> NDArray[np.int64]:
        """The mentions that show a meaning best, of which none is a copy of another."""
        (own,) = np.nonzero((self.numbers == number) & (self.originals == np.arange(len(self.numbers))))
        return own[np.argsort(-self.typicality[own], kind="stable")[:count]]


def find_meanings(mentions: Mentions, encoder: Encoder, *, threshold: float = 0.5, seed: int = 1) -> Meanings:
    """``threshold`` runs from 0, for one meaning, to 1, for the finest. ``seed`` draws the sample."""
    (found,) = find_many(mentions.corpus, [mentions], encoder, threshold=threshold, seed=seed)
    return found


def find_many(
    corpus: Corpus,
    words: Sequence[str] | Sequence[Mentions],
    encoder: Encoder,
    *,
    threshold: float = 0.5,
    seed: int = 1,
) -> Iterator[Meanings]:
    """What ``find_meanings`` gives for each word, in order, in bounded memory and in far less time."""
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise InputError(f"threshold must be a number from 0 (coarse) to 1 (fine), not {threshold!r}.")
    require_count("seed", seed, 0)
    coarseness = np.sqrt((1 - threshold) / threshold) if threshold else np.inf
    names = [word if isinstance(word, str) else word.word for word in words]
    with Encodings(encoder, corpus.tokenizer, names) as encodings:
        for name, word in zip(names, words, strict=True):
            encodings.waiting.discard(name)
            yield _find(
                find_mentions(corpus, word) if isinstance(word, str) else word, encodings, coarseness, seed
            )


def assign(inventory: Inventory, mentions: Mentions, encoder: Encoder) -> NDArray[np.int32]:
    """The meanings of new mentions. Their corpus may hold the new documents alone."""
    (numbers,) = assign_many([(inventory, mentions)], encoder)
    return numbers


def assign_many(pairs: Iterable[tuple[Inventory, Mentions]], encoder: Encoder) -> Iterator[NDArray[np.int32]]:
    """``assign`` for many words of one corpus, in order. A passage that several share is encoded once."""
    if not (pairs := list(pairs)):
        return
    waiting = [mentions.word for inventory, mentions in pairs if not inventory.is_single]
    with Encodings(encoder, pairs[0][1].corpus.tokenizer, waiting) as encodings:
        for inventory, mentions in pairs:
            encodings.waiting.discard(mentions.word)
            yield inventory.numbers[inventory.rows(mentions, encodings)]


def _find(mentions: Mentions, encodings: Encodings, coarseness: float, seed: int) -> Meanings:
    if not len(mentions):
        raise InputError(f"There are no mentions of {mentions.word!r} to find meanings in.")
    originals = find_originals(mentions)
    distinct, copied = np.unique(originals, return_inverse=True)
    drawn = np.sort(np.random.default_rng(seed).permutation(len(distinct))[:SAMPLE])
    encoded = distinct[drawn]
    passages = passages_of(sample := mentions.select(encoded))
    inventory, vectors = group(sample, passages, encodings, coarseness)
    rows = guess_rows(inventory, mentions.select(distinct), drawn, encodings)[copied]
    inventory, numbers = _numbered(inventory, rows)
    typicality = np.full(len(mentions), np.nan, np.float32)
    typicality[encoded] = _typicality(passages, vectors, numbers[encoded])
    names, contexts = map(list, zip(*describe(mentions, numbers, originals).values(), strict=True))
    kept = inventory, encoded, vectors.astype(np.float16)
    return Meanings(mentions, encodings.encoder, numbers, typicality, originals, names, contexts, *kept)


def _numbered(inventory: Inventory, rows: NDArray[np.intp]) -> tuple[Inventory, NDArray[np.int32]]:
    """Numbers by falling frequency, without a row that no mention chose."""
    used, rows, counts = np.unique(rows, return_inverse=True, return_counts=True)
    numbers = (np.argsort(np.argsort(-counts, kind="stable")) + 1).astype(np.int32)
    kept = replace(inventory, numbers=numbers, weights=inventory.weights[used], biases=inventory.biases[used])
    return kept, numbers[rows]


def _typicality(
    passages: list[Passage], vectors: NDArray[np.float32], numbers: NDArray[np.int32]
) -> NDArray[np.float32]:
    """Likeness to the mention's meaning, and its lead over the next; less one for a title or the like."""
    members = numbers[:, None] == np.unique(numbers)
    cosines = vectors @ (vectors.T @ members / members.sum(axis=0)).astype(np.float32)
    own, other = cosines[members], np.where(members, 0, cosines).max(axis=1)
    return 2 * own - other - np.array([passage.is_fragment for passage in passages], np.float32)
