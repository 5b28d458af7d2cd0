"""Meanings that follow their corpus: new mentions join them, and those that fit none gather into new ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import mentions_of_token
from ise_graph.meaning import clustering
from ise_graph.meaning.encoders.choosing import Encoder, successor
from ise_graph.meaning.finding import (
    Read,
    assigned,
    evidence_of,
    find,
    frequent,
    is_unsure,
    named,
    read_words,
)
from ise_graph.meaning.meanings import SEED, THRESHOLD, Inventory, Meanings, WordMeanings
from ise_graph.sense.model.geometry import unit


def follow(known: Meanings, fresh: NDArray[np.bool_]) -> Meanings:
    """``fresh`` marks the documents whose mentions have no meanings yet. Others may have been removed."""
    known, new = _without_lost(known), np.repeat(fresh, known.corpus.lengths)
    touched = _present(known.corpus, new) & known.words.keys()
    known = recentered(known, touched, ~new)
    for encoder, words in _by_encoder(known.words, touched).items():
        reads = read_words(known.corpus, known.tokens_of(words) & new, encoder)
        unsure = _counts(known.corpus, is_unsure(known.confidence))
        known = known.updated(
            _joined(own, known.words[own.mentions.word], unsure[own.mentions.word]) for own in reads
        )
        for sure in (np.zeros_like(new), new):  # among the sure ones, a meaning of the unsure can be lost
            known = _gathered(known, words, sure, encoder)
    if known.rule:
        unknown = [w for w in frequent(known.corpus, known.rule.min_count) if w not in known.words]
        unknown += [word for word in touched if not known.words[word].names]
        recipe = known.rule.recipe._replace(encoder=successor(known.rule.recipe.encoder))
        known = replace(known, rule=known.rule._replace(recipe=recipe))
        known = find(known, unknown, recipe) if unknown else known
    return known


def assign_text(inventories: Mapping[str, Inventory], corpus: Corpus) -> Meanings:
    """The meanings of the tokens of other text. The centers must be current: see ``recentered``.

    The encoder "corpus" needs ``word_vectors.read_as`` first.
    """
    known = Meanings.none(corpus)
    for encoder, words in _by_encoder(inventories, inventories.keys() & corpus.words).items():
        reads = read_words(corpus, known.tokens_of(words), encoder)
        known = known.updated(assigned(own, inventories[own.mentions.word]) for own in reads)
    return known


def recentered(known: Meanings, words: Iterable[str], settled: NDArray[np.bool_]) -> Meanings:
    """With new centers, from each meaning's ``settled`` tokens, where the encoder is not what it was.

    The corpus's own changes with the corpus, and ours may with a release.
    """
    for encoder, own in _by_encoder(known.words, words).items():
        current = successor(encoder)
        if current == encoder and encoder.runtime != "corpus":
            own = [word for word in own if not known.words[word].centers.shape[1]]
        if own:
            reads = read_words(known.corpus, known.tokens_of(own) & settled, current)
            known = known.updated(_centered(known, read, current) for read in reads)
    return known


def _centered(known: Meanings, own: Read, encoder: Encoder) -> WordMeanings:
    old = known.of(own.mentions)
    vectors, read = unit(own.vectors), own.vectors.any(axis=1)
    numbers, centers = np.empty(0, np.uint16), vectors[:0]
    for number in np.unique(old.numbers[read & (old.numbers > 0)]):
        # A meaning that a person merged keeps a center for each of its parts.
        limit = clustering.limit_of(encoder, THRESHOLD * (number in old.inventory.merged))
        parts = clustering.find_centers(vectors[read & (old.numbers == number)], limit, SEED)
        numbers, centers = np.append(numbers, [number] * len(parts)), np.vstack([centers, parts])
    inventory = replace(
        old.inventory,
        recipe=old.inventory.recipe._replace(encoder=encoder),
        numbers=numbers,
        centers=centers.astype(np.float16),
    )
    chances = clustering.likelihoods(vectors, inventory.centers.astype(np.float32))
    own_chance = (chances * (old.numbers[:, None] == numbers)).sum(axis=1) * read
    # A confidence of 0 beside a meaning is one that was never worked out.
    confidence = np.where(
        old.confidence > 0, old.confidence, np.ceil(own_chance * 255).clip(0, 255).astype(np.uint8)
    )
    if not old.confidence.any():
        inventory = replace(inventory, unsure=int(is_unsure(confidence).sum()))
    return replace(old, confidence=confidence, inventory=inventory)


def _joined(own: Read, inventory: Inventory, unsure: int) -> WordMeanings:
    """``unsure`` counts the word's earlier mentions that are so. A removal may have left fewer."""
    evidence = inventory.evidence + len(evidence_of(own))
    return assigned(own, replace(inventory, evidence=evidence, unsure=min(inventory.unsure, unsure)))


def _gathered(known: Meanings, words: list[str], new: NDArray[np.bool_], encoder: Encoder) -> Meanings:
    """A word's new and unsure mentions are clustered, once there are enough more to make a meaning.

    New ones count even if they seem sure, since a small, loose meaning takes in almost anything.
    """
    doubtful, inventories, grown = is_unsure(known.confidence) | new, dict(known.words), []
    counts, unsure = _counts(known.corpus, doubtful), _counts(known.corpus, is_unsure(known.confidence))
    due = [
        w for w in words if counts[w] - inventories[w].unsure >= clustering.fewest(inventories[w].evidence)
    ]
    for own in read_words(known.corpus, known.tokens_of(due) & doubtful, encoder):
        old = inventories[word := own.mentions.word]
        limit = clustering.limit_of(encoder, old.recipe.threshold * any(map(str.isalpha, word)))
        centers = clustering.new_centers(
            evidence_of(own), old.centers.astype(np.float32), old.evidence, limit, old.recipe.seed
        )
        inventories[word] = _with(old, centers) if len(centers) else replace(old, unsure=unsure[word])
        grown += [word] * bool(len(centers))
    known = replace(known, words=inventories)
    if not grown:
        return known
    # Some mentions of the new meaning were near enough to an old one to join it.
    reads = read_words(known.corpus, known.tokens_of(grown), encoder)
    return named(known, [_counted(assigned(own, inventories[own.mentions.word])) for own in reads], encoder)


def _with(old: Inventory, centers: clustering.Vectors) -> Inventory:
    """A word that had one meaning had its own spelling for a name, which tells nothing among several."""
    numbers = list(range(old.last + 1, old.last + 1 + len(centers)))
    names = {n: name if n in old.named or len(old.names) > 1 else "" for n, name in old.names.items()}
    return replace(
        old,
        numbers=np.append(old.numbers, numbers).astype(np.uint16),
        centers=np.vstack([old.centers, centers]).astype(np.float16),
        names=names | dict.fromkeys(numbers, ""),
        last=numbers[-1],
    )


def _counted(found: WordMeanings) -> WordMeanings:
    return replace(found, inventory=replace(found.inventory, unsure=int(is_unsure(found.confidence).sum())))


def _counts(corpus: Corpus, tokens: NDArray[np.bool_]) -> dict[str, int]:
    counts = np.bincount(corpus.tokens[tokens], minlength=len(corpus.words))
    return dict(zip(corpus.words, counts.tolist(), strict=True))


def _without_lost(known: Meanings) -> Meanings:
    """Nothing that only removed documents had stays: no word, and no part of a name or of the contexts."""
    present, lost = _present(known.corpus, slice(None)), []
    known = known.without(
        w for w, own in known.words.items() if w not in present and not (own.named or own.merged)
    )
    tokenizer, words = known.corpus.tokenizer, dict(known.words)
    for word, own in words.items():
        names = {
            n: name
            if n in own.named or name == word or {*tokenizer(name.partition("#")[0])} - {word} <= present
            else ""
            for n, name in own.names.items()
        }
        if names != own.names or not all(present.issuperset(near) for near in own.contexts.values()):
            words[word] = replace(own, names=names)
            lost.append(word)
    known = replace(known, words=words)
    for encoder, some in _by_encoder(words, lost).items():
        known = named(known, list(_whole(known, some)), encoder)
    return known


def _whole(known: Meanings, words: Iterable[str]) -> Iterator[WordMeanings]:
    return (known.of(mentions_of_token(known.corpus, word)) for word in words)


def _present(corpus: Corpus, tokens: NDArray[np.bool_] | slice) -> set[str]:
    return {corpus.words[word] for word in np.flatnonzero(np.bincount(corpus.tokens[tokens])).tolist()}


def _by_encoder(inventories: Mapping[str, Inventory], words: Iterable[str]) -> dict[Encoder, list[str]]:
    groups = defaultdict(list)
    for word in sorted(words):
        groups[inventories[word].recipe.encoder].append(word)
    return groups
