"""The method: read every mention once, cluster each word's, assign them all, and name what was found."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ise_graph.corpus.copies import Copies
from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions, mentions_at
from ise_graph.meaning import clustering
from ise_graph.meaning.clustering import Vectors
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.meaning.meanings import CERTAIN, ENOUGH, Inventory, Meanings, Recipe, Rule, WordMeanings
from ise_graph.meaning.naming import Namer
from ise_graph.meaning.reading import read
from ise_graph.runtime import progress
from ise_graph.sense.model.geometry import unit

_NAMING_TOKENS = 250_000  # that are read to name a lone word's meanings; it bounds the wait

_found: WeakKeyDictionary[Corpus, dict[Rule, Meanings]] = WeakKeyDictionary()


class Read(NamedTuple):
    """One word's mentions and their vectors."""

    mentions: Mentions
    vectors: NDArray[np.int8]


def find_all(corpus: Corpus, rule: Rule) -> Meanings:
    """The meanings of every word with enough mentions. They are kept for as long as the corpus is."""
    if not (known := found_before(corpus, rule)):
        known = find(replace(Meanings.none(corpus), rule=rule), frequent(corpus, rule.min_count), rule.recipe)
        # A reference to the corpus itself would keep it alive.
        _found[corpus] = {rule: replace(known, corpus=replace(corpus))}
    return known


def found_before(corpus: Corpus, rule: Rule) -> Meanings | None:
    known = _found.get(corpus, {}).get(rule)
    return known and replace(known, corpus=corpus)


def find(known: Meanings, words: Iterable[str], recipe: Recipe) -> Meanings:
    """``known`` with these words found anew. What they had keeps its numbers, and a person's edits."""
    wanted, found = known.tokens_of(words), []
    reads = read_words(known.corpus, wanted, recipe.encoder)
    # BLAS's threads cost more than they save on one word's matrices.
    with progress.task("Finding meanings", total=int(wanted.sum())) as task, threadpool_limits(1):
        for own in reads:
            earlier = known.of(own.mentions) if own.mentions.word in known.words else None
            found.append(clustered(own, recipe, earlier))
            task.advance(len(own.mentions))
    return named(known, found, recipe.encoder)


def find_lone(known: Meanings, mentions: Mentions, recipe: Recipe) -> WordMeanings:
    """The meanings of any mentions, such as a phrase's."""
    with threadpool_limits(1):
        found = clustered(Read(mentions, read(mentions, recipe.encoder)), recipe, None)
        others = _names_from(known, recipe.encoder) if len(found.names) > 1 else {}
        return Namer(known.corpus, others).described(found, Copies.of_mentions(mentions).firsts)


def named(known: Meanings, found: list[WordMeanings], encoder: Encoder) -> Meanings:
    """``known`` with what was found, whose meanings have contexts and names."""
    known = known.updated(found)
    needed = any(len(own.names) > 1 and not all(own.names.values()) for own in found)
    namer = Namer(known.corpus, _names_from(known, encoder) if needed else {})
    with progress.task("Naming meanings"), threadpool_limits(1):
        return known.updated(namer.described(own, Copies.of_mentions(own.mentions).firsts) for own in found)


def frequent(corpus: Corpus, min_count: int) -> list[str]:
    counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
    return [corpus.words[word] for word in np.flatnonzero(counts >= min_count)]


def read_words(corpus: Corpus, wanted: NDArray[np.bool_], encoder: Encoder) -> Iterator[Read]:
    """The ``wanted`` tokens, read in one pass and then given word by word."""
    mentions = mentions_at(corpus, "", np.flatnonzero(wanted))
    vectors, tokens = read(mentions, encoder), corpus.tokens[mentions.positions]
    order = np.argsort(tokens, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(tokens[order])) + 1) if len(order) else []
    return (
        Read(replace(mentions.select(own), word=corpus.words[tokens[own[0]]]), vectors[own]) for own in parts
    )


def assigned(own: Read, inventory: Inventory) -> WordMeanings:
    """Each mention with the meaning that fits it best."""
    centers = inventory.centers.astype(np.float32)
    numbers, confidence = clustering.assign(unit(own.vectors), centers, inventory.numbers)
    return WordMeanings(
        own.mentions, numbers, np.ceil(confidence * CERTAIN).clip(0, CERTAIN).astype(np.uint8), inventory
    )


def evidence_of(own: Read) -> Vectors:
    """The mentions that were read, without copies."""
    vectors = own.vectors[Copies.of_mentions(own.mentions).firsts]
    return unit(vectors[vectors.any(axis=1) & Copies.of_rows(vectors).firsts])


def is_unsure(confidence: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return (confidence > 0) & (confidence <= CERTAIN // 2)


def clustered(own: Read, recipe: Recipe, earlier: WordMeanings | None) -> WordMeanings:
    vectors, is_word = evidence_of(own), any(map(str.isalpha, own.mentions.word))
    limit = clustering.limit_of(recipe.encoder, recipe.threshold * is_word)  # a numeral means its number
    centers = (clustering.find_centers(vectors, limit, recipe.seed) if len(vectors) else vectors).astype(
        np.float16
    )
    rows = np.arange(1, len(centers) + 1, dtype=np.uint16)
    draft = Inventory(recipe, rows, centers, {}, {}, 0, len(vectors))
    taken = assigned(own, draft).numbers
    counts = np.bincount(taken, minlength=len(rows) + 1)[1:]
    order = np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]
    draft = replace(draft, numbers=rows[: len(order)], centers=centers[order], last=len(order))
    if earlier:
        draft = _inherited(own, draft, earlier)
    kept = {number: earlier.names[number] for number in draft.named} if earlier else {}
    found = assigned(
        own, replace(draft, names={n: kept.get(n, "") for n in np.unique(draft.numbers).tolist()})
    )
    return replace(found, inventory=replace(found.inventory, unsure=int(is_unsure(found.confidence).sum())))


def _inherited(own: Read, draft: Inventory, earlier: WordMeanings) -> Inventory:
    """A meaning takes the number that most of its mentions had, unless a larger one did or it is new."""
    old, taken, numbers = earlier.inventory, assigned(own, draft).numbers, []
    last, centers = old.last, list(draft.centers)
    for row in draft.numbers.tolist():
        number = int(np.bincount(earlier.numbers[taken == row], minlength=1).argmax())
        if not number or (number in numbers and number not in old.merged):
            number = last = last + 1
        numbers.append(number)
    for number in sorted((old.named | old.merged) - {*numbers}):  # what a person vouched for stays
        if (vectors := own.vectors[earlier.numbers == number]).any():
            numbers.append(number)
            centers.append(unit(vectors).mean(axis=0))
    return replace(
        draft,
        numbers=np.array(numbers, np.uint16),
        centers=np.array(centers, np.float16).reshape(-1, draft.centers.shape[1]),
        last=last,
        named=old.named & {*numbers},
        merged=old.merged & {*numbers},
        pinned=old.pinned,
    )


def _names_from(known: Meanings, encoder: Encoder) -> Mapping[str, Inventory]:
    """All words if they are known, and else those of the corpus or, if it is large, of a sample of it."""
    if not (known.rule and known.rule.recipe.encoder == encoder):
        corpus, rule = known.corpus, Rule(Recipe(encoder))
        if (
            len(corpus.tokens) > _NAMING_TOKENS
            and encoder.runtime != "corpus"
            and not found_before(corpus, rule)
        ):
            corpus = _samples.setdefault(corpus, _sample(corpus))
        known = find_all(corpus, rule)
    return {
        w: own
        for w, own in known.words.items()
        if own.recipe.encoder == encoder and own.evidence >= ENOUGH // 2
    }


_samples: WeakKeyDictionary[Corpus, Corpus] = WeakKeyDictionary()


def _sample(corpus: Corpus) -> Corpus:
    rows = np.random.default_rng(0).permutation(len(corpus))
    return corpus.select(np.sort(rows[: np.searchsorted(corpus.lengths[rows].cumsum(), _NAMING_TOKENS) + 1]))
