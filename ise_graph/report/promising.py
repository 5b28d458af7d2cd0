"""The words most likely to mean different things to different groups.

Finding meanings is too slow for every word. Counts give a shortlist, and the encoder then reads a few
mentions of each word on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from ise_graph.induction import Encoder
from ise_graph.induction.passages import passages_of
from ise_graph.model.embedding import Embedding
from ise_graph.network.building import Network, build_network, index_senses
from ise_graph.report.divisions import Division
from ise_graph.runtime import progress
from ise_graph.text.corpus import Corpus, LabeledCorpus
from ise_graph.text.mentions import locate, mentions_of_token

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_READ = 5  # mentions a side, each from another document
_FEWEST_MENTIONS = 10
_LARGEST_GROUPS = 6  # of one word
_COMMON = 1e-3  # a context with this share of all tokens counts half


@dataclass(frozen=True)
class Candidate:
    """``samples`` holds token positions for each of the two groups that use the word least alike."""

    word: str
    count: int
    samples: tuple[NDArray[np.int64], ...]


def shortlist(division: Division, embedding: Embedding, size: int, seed: int) -> list[Candidate]:
    """Words with unlike contexts in two groups, whose texts dwell on them as on a subject. Best first."""
    corpus, count = division.labeled.corpus, len(division.names)
    grouped = LabeledCorpus(
        corpus, "category", [f"{n:09}" for n in range(count + 1)], division.token_groups()
    )
    if np.bincount(corpus.tokens).max() < 2 * _FEWEST_MENTIONS:
        return []
    with progress.silenced():
        network = build_network(grouped, window=embedding.settings.window, min_count=_FEWEST_MENTIONS)
    names, token_senses = index_senses(grouped, _FEWEST_MENTIONS)
    rows = np.repeat(np.arange(len(corpus)), corpus.lengths)
    keys, firsts = np.unique(token_senses.astype(np.int64) * len(corpus) + rows, return_index=True)
    owners, firsts = keys[keys >= 0] // len(corpus), firsts[keys >= 0]
    documents = np.bincount(owners, minlength=len(names))
    named = np.array([int(name) < count for name in names.identities])[names.sense_identities]
    plain = np.array([_is_word(word) for word in names.words])[names.sense_words]
    senses = np.flatnonzero(named & plain & (documents >= _READ) & (names.sense_counts >= _FEWEST_MENTIONS))
    if not len(senses):
        return []

    # Scattered at random, so many mentions would reach more documents than a subject's do.
    groups = names.sense_identities
    reached = np.bincount(
        np.unique(groups[owners].astype(np.int64) * len(corpus) + rows[firsts]) // len(corpus)
    )
    expected = -reached[groups] * np.expm1(-names.sense_counts / reached[groups])
    weights = np.sqrt(np.clip(np.log(expected / documents), 0.05, 0.6)) * documents / (documents + 15)
    places, lengths = normalize(_mean_contexts(network, embedding, senses), return_norm=True)
    weights[senses] *= np.minimum(lengths, 2 * np.median(lengths))
    best = []
    for own in np.split(np.arange(len(senses)), np.flatnonzero(np.diff(names.sense_words[senses])) + 1):
        own = own[np.argsort(-names.sense_counts[senses[own]], kind="stable")][:_LARGEST_GROUPS]
        counts, total = names.sense_counts[senses[own]], names.word_counts[names.sense_words[senses[own[0]]]]
        scores = (1 - places[own] @ places[own].T) * np.minimum.outer(*[weights[senses[own]]] * 2)
        scores = np.triu(scores * (np.add.outer(counts, counts) / total) ** 0.25, 1)
        if scores.max() > 0:
            best.append((-scores.max(), *senses[own[list(divmod(scores.argmax(), len(own)))]]))

    def candidate(pair: Sequence[int]) -> Candidate:
        word, random = names.sense_words[pair[0]], np.random.default_rng(seed)
        samples = tuple(random.choice(firsts[owners == sense], _READ, replace=False) for sense in pair)
        return Candidate(names.words[word], int(names.word_counts[word]), samples)

    candidates = (candidate(pair) for _, *pair in sorted(best))
    return list(islice((each for each in candidates if not _is_name(corpus, each)), size))


def distances(
    labeled: LabeledCorpus, candidates: Sequence[Candidate], encoder: Encoder
) -> NDArray[np.float64]:
    """For each word, how much more its sampled mentions resemble their own group's than the other's."""
    passages = []
    for candidate in candidates:
        mentions = mentions_of_token(labeled.corpus, candidate.word)
        sampled = np.searchsorted(mentions.positions, np.concatenate(candidate.samples))
        passages += passages_of(mentions.select(sampled))
    with progress.task("Looking for words with several meanings"):
        vectors = encoder.encode(passages)
    vectors = normalize(vectors - vectors.mean(axis=0)).reshape(len(candidates), 2, _READ, -1)
    sums = vectors.sum(axis=2, dtype=float)
    within = ((sums**2).sum(axis=2) - _READ).mean(axis=1) / (_READ * (_READ - 1))
    return within - (sums[:, 0] * sums[:, 1]).sum(axis=1) / _READ**2


def _mean_contexts(network: Network, embedding: Embedding, senses: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each sense's mean context vector, which is long if its contexts are of one subject."""
    names, seen = network.vocabulary, network.sense_context[senses].sqrt()
    known = pd.Index(embedding.vocabulary.words, dtype=object).get_indexer(names.words)
    weights = (known >= 0) * _COMMON / (_COMMON + names.word_counts / names.word_counts.sum())
    contexts = normalize(embedding.context_vectors[known] - embedding.context_vectors.mean(axis=0))
    return seen @ (contexts * weights[:, None]) / (seen @ weights)[:, None].clip(1e-9)


def _is_name(corpus: Corpus, candidate: Candidate) -> bool:
    """Whether a group nearly always writes it with a capital. That one knows a Tim Clock is no finding."""

    def capitals(positions: NDArray[np.int64]) -> int:
        rows = np.searchsorted(corpus.offsets, positions, "right") - 1
        starts = locate(corpus, positions)[:, 0]
        return sum(corpus.documents[row].text[at].isupper() for row, at in zip(rows, starts, strict=True))

    return corpus.tokenizer.language != "de" and max(map(capitals, candidate.samples)) >= _READ - 1


def _is_word(word: str) -> bool:
    """Not a number, a name from a program or an abbreviation of two letters."""
    return bool(_LETTERS.fullmatch(word)) and (len(word) > 2 or not word.isascii())
