"""Group a sample of a word's mentions, in the way that suits the encoder."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.induction.calibration import calibration
from ise_graph.induction.clustering import (
    FEWEST_TO_PART,
    Labels,
    Rule,
    View,
    cluster,
    gap_distance,
    normalize,
    overlap_distance,
    relative_gap_distance,
    subject_distance,
    topic_distance,
)
from ise_graph.induction.encodings import Encodings
from ise_graph.induction.inventory import Inventory, ridge
from ise_graph.induction.neighbors import stop_words, surroundings
from ise_graph.induction.passages import Passage
from ise_graph.induction.word_vectors import word_vectors
from ise_graph.text.mentions import Mentions

_BY_SUBSTITUTES = Rule(0.41, 0.015, luck=0.4, starts=(14, 9, 22))
_BY_VECTORS = Rule(0.25, 0.025, luck=0.4)
_BY_NEIGHBORS = Rule(0.32, 0.06)
_SUBJECT_SHAPE, _TOPIC_SHAPE = 0.7, 0.5  # their weights, beside the mention's vector, in drawing borders
_FRAGMENT, _OPENING, _GRAMMAR = 0.4, 0.9, 0.25  # how much of a distance each explains
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_RECALLED = 2 / 3
_KEPT_WORDS = 2000  # in an inventory of the corpus encoder


class Grouping(NamedTuple):
    """The inventory's numbers are the groups'. ``vectors`` are the sample's, centered and of unit length."""

    inventory: Inventory
    vectors: NDArray[np.float32]


def group(sample: Mentions, passages: list[Passage], encodings: Encodings, coarseness: float) -> Grouping:
    """``passages`` are the sample's. ``coarseness`` multiplies the distance that parts two meanings."""
    if encodings.encoder.runtime == "corpus":
        return _by_neighbors(sample, passages, coarseness)
    head, language = encodings.encoder.head, sample.corpus.tokenizer.language
    if head and np.mean([head.is_whole(text[start:end]) for text, start, end in passages]) <= 0.9:
        head = None
    raw = encodings.of(passages)
    usual = partial(calibration, sample.corpus, encodings.encoder)
    unit = normalize(raw - head.center) if head else usual().standardize(raw)
    if len(passages) < FEWEST_TO_PART:  # most words of a corpus
        return Grouping(Inventory.single(), unit)
    subjects = encodings.encoder.subjects([_around(passage, language) for passage in passages])
    _, topics = _topics(sample)
    supports = View(subjects @ subjects.T, subject_distance), View(topics @ topics.T, topic_distance)
    by_subject = _SUBJECT_SHAPE * _centered_cosines(subjects) + _TOPIC_SHAPE * _centered_cosines(topics)
    cosines, styles = unit @ unit.T, _styles(passages)
    if head:
        chosen = head.substitutes(raw)
        bounds = np.arange(0, chosen.size + 1, chosen.shape[1])
        bags = csr_array((np.ones(chosen.size, np.float32), chosen.ravel(), bounds))
        overlaps = (bags @ bags.T).toarray() / chosen.shape[1]
        shape = overlaps + (1 - overlaps.mean()) * (_centered_cosines(raw) + by_subject)
        views = [View(overlaps, overlap_distance), View(cosines, gap_distance), *supports]
        styles = np.hstack([np.minimum(styles, _FRAGMENT), _grammar(passages, language)])
        labels = cluster(shape, views, styles, _BY_SUBSTITUTES, coarseness)
    else:
        shape = cosines + (1 - cosines.mean()) * by_subject
        views = [View(cosines / usual().spread, gap_distance), *supports]
        labels = cluster(shape, views, styles, _BY_VECTORS, coarseness)
    return Grouping(_fitted(raw, labels), unit)


def _topics(sample: Mentions) -> tuple[csr_array, NDArray[np.float32]]:
    """Each mention's surroundings among the words that the corpus's own vectors know, and their direction."""
    words, vectors = word_vectors(sample.corpus)
    around = surroundings(sample)[:, words].sorted_indices()
    return around, normalize(around @ vectors)


def _around(passage: Passage, language: str | None) -> str:
    """The passage's other words, without stop words and numbers."""
    own, skipped = passage.text[passage.start : passage.end].lower(), stop_words(language)
    words = _WORD.findall(f"{passage.text[: passage.start]} {passage.text[passage.end :]}")
    return " ".join(word for word in words if word.lower() != own and word.lower() not in skipped)


def _centered_cosines(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    centered = normalize(vectors - vectors.mean(axis=0))
    return centered @ centered.T


def _styles(passages: list[Passage]) -> NDArray[np.float64]:
    """Titles and signatures look unlike sentences, and so does a first word, to a cased model above all."""
    return np.array([(_FRAGMENT * p.is_fragment, _OPENING * p.opens_sentence) for p in passages])


def _grammar(passages: list[Passage], language: str | None) -> NDArray[np.float64]:
    """A column for each function word that may follow, as in "thanks to" and "think of"."""
    following = np.array(["".join(re.findall(r"^ (\w+)", text[end:].lower())) for text, _, end in passages])
    return _GRAMMAR * (following[:, None] == np.intersect1d(following, list(stop_words(language)) or [" "]))


def _fitted(vectors: NDArray[np.float32], labels: Labels) -> Inventory:
    """A group that the classifier cannot tell again, in most of its own mentions, is no meaning."""
    if not labels.any():
        return Inventory.single()
    center = vectors.mean(axis=0)
    scale = np.sqrt(np.mean(np.sum((vectors - center) ** 2, axis=1)))
    plain, members = (vectors - center) / scale, np.eye(labels.max() + 1)[labels]
    weights = (ridge(plain @ plain.T, members - members.mean(axis=0)).T @ plain).astype(np.float16)
    scores = plain @ weights.T.astype(np.float32) + members.mean(axis=0)
    recalled = (scores.argmax(axis=1) == labels) @ members / members.sum(axis=0)
    if recalled.min() < _RECALLED:
        scores[:, lost := recalled.argmin()] = -np.inf
        labels = np.where(labels == lost, scores.argmax(axis=1), labels)
        return _fitted(vectors, labels - (labels > lost))
    biases = members.mean(axis=0) * scale - weights.astype(np.float32) @ center
    return Inventory(np.arange(len(weights), dtype=np.int32), weights, biases.astype(np.float32))


def _by_neighbors(sample: Mentions, passages: list[Passage], coarseness: float) -> Grouping:
    words, vectors = word_vectors(sample.corpus)
    around, unit = _topics(sample)
    known = unit[unit.any(axis=1)]
    cosines = known @ known.T
    styles = _styles(passages)[unit.any(axis=1), :1]
    labels = cluster(cosines, [View(cosines, relative_gap_distance)], styles, _BY_NEIGHBORS, coarseness)
    if not labels.any():
        return Grouping(Inventory.single(), unit)
    # Each word's vote for each meaning is kept, so the inventory outlasts these vectors.
    sizes = np.bincount(labels)
    votes = normalize(np.eye(len(sizes))[labels].T @ known) @ vectors.T
    likely = around.sum(axis=0) + 1 / np.sqrt(np.arange(len(words)) + 2)
    kept = np.argsort(-np.ptp(votes, axis=0) * likely, kind="stable")[:_KEPT_WORDS]
    inventory = Inventory(
        np.arange(len(sizes), dtype=np.int32),
        votes[:, kept].astype(np.float16),
        (sizes / sizes.sum() / 1000).astype(np.float32),  # with no known word near, the commonest meaning
        tuple(sample.corpus.words[word] for word in words[kept]),
    )
    return Grouping(inventory, unit)
