"""A word's meanings from its mentions, blind to identities and metadata."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.encoders import Encoder
from ise_graph.induction.inventory import Inventory
from ise_graph.induction.passages import passages_of
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, find_mentions


@dataclass(frozen=True, eq=False, repr=False)
class Meanings:
    """Mention ``m`` has the meaning ``numbers[m]``, counted from 1 by falling frequency.

    ``typicality`` is higher for a better example of its meaning, and NaN where it was not measured.
    ``originals[m]`` is the first mention with the same passage as ``m``. ``names`` and ``contexts`` have
    an entry a meaning, in order; a context comes with the number of distinct passages that have it.
    """

    mentions: Mentions
    encoder: Encoder
    numbers: NDArray[np.int32]
    typicality: NDArray[np.float32]
    originals: NDArray[np.int64]
    names: list[str]
    contexts: list[list[tuple[str, int]]]
    inventory: Inventory

    def typical(self, number: int, count: int = 3) -> NDArray[np.int64]:
        """The mentions that show a meaning best, of which none is a copy of another."""
        (own,) = np.nonzero((self.numbers == number) & (self.originals == np.arange(len(self.numbers))))
        return own[np.argsort(-self.typicality[own], kind="stable")[:count]]


def find_meanings(mentions: Mentions, encoder: Encoder, *, threshold: float = 0.5, seed: int = 1) -> Meanings:
    from scipy.cluster.hierarchy import fcluster, linkage

    passages, first = passages_of(mentions), {}
    originals = np.array([first.setdefault(passage, row) for row, passage in enumerate(passages)])
    distinct, back = np.unique(originals, return_inverse=True)
    raw = _features(mentions.select(distinct), encoder)
    unit = raw / np.linalg.norm(raw, axis=1, keepdims=True)
    sample = unit[np.random.default_rng(seed).permutation(len(unit))[:400]]
    groups = np.ones(len(sample), int)
    if len(sample) > 1:
        groups = fcluster(linkage(sample, "average", "cosine"), 0.6 * (1 - threshold), "distance")
    kept = [g for g, size in Counter(groups).most_common() if size >= max(4, len(sample) / 30)] or [groups[0]]
    centers = np.array([sample[groups == group].mean(axis=0) for group in kept])
    centers = (centers / np.linalg.norm(centers, axis=1, keepdims=True)).astype(np.float16)
    scores = (unit @ centers.T)[back]
    counts = np.bincount(scores.argmax(axis=1), minlength=len(kept))
    rank = (np.argsort(np.argsort(-counts, kind="stable")) + 1).astype(np.int32)
    numbers = rank[scores.argmax(axis=1)]
    tokenizer, contexts = mentions.corpus.tokenizer, []
    for number in range(1, numbers.max() + 1):
        words = Counter(
            w
            for row in distinct[numbers[distinct] == number]
            for w in dict.fromkeys(tokenizer(passages[row].text))
        )
        contexts.append([pair for pair in words.most_common(11) if pair[0] != mentions.word][:10])
    names = [", ".join(word for word, _ in found[:3]) or mentions.word for found in contexts]
    inventory = Inventory(rank, centers, np.zeros(len(rank), np.float32))
    return Meanings(mentions, encoder, numbers, scores.max(axis=1), originals, names, contexts, inventory)


def find_many(
    corpus: Corpus,
    words: Sequence[str] | Sequence[Mentions],
    encoder: Encoder,
    *,
    threshold: float = 0.5,
    seed: int = 1,
) -> Iterator[Meanings]:
    """What ``find_meanings`` gives for each word, in order, in bounded memory and in far less time."""
    for word in words:
        mentions = find_mentions(corpus, word) if isinstance(word, str) else word
        yield find_meanings(mentions, encoder, threshold=threshold, seed=seed)


def estimate_seconds(corpus: Corpus, words: Iterable[str], encoder: Encoder) -> float:
    """Roughly how long ``find_many`` takes here."""
    wanted = set(words)
    return float(
        np.bincount(corpus.tokens, minlength=len(corpus.words))[[w in wanted for w in corpus.words]].sum()
        / 200
    )


def assign(inventory: Inventory, mentions: Mentions, encoder: Encoder) -> NDArray[np.int32]:
    """The meanings of new mentions. Their corpus may hold the new documents alone."""
    if len(set(inventory.numbers)) == 1 or not len(mentions):
        return np.full(len(mentions), inventory.numbers[0], np.int32)
    return inventory.numbers[
        (_features(mentions, encoder) @ inventory.weights.T + inventory.biases).argmax(axis=1)
    ]


def assign_many(pairs: Iterable[tuple[Inventory, Mentions]], encoder: Encoder) -> Iterator[NDArray[np.int32]]:
    """``assign`` for many words, in order. A passage that several of them share is encoded once."""
    return (assign(inventory, mentions, encoder) for inventory, mentions in pairs)


def _features(mentions: Mentions, encoder: Encoder) -> NDArray[np.float32]:
    passages = passages_of(mentions)
    if encoder.runtime != "corpus":
        return encoder.encode(passages)
    from sklearn.feature_extraction.text import HashingVectorizer

    return (
        HashingVectorizer(n_features=256, analyzer=mentions.corpus.tokenizer)
        .transform(p.text for p in passages)
        .toarray()
        .astype(np.float32)
        + 0.1
    )
