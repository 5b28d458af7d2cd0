"""The probability of each sense, for each token of new text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.sense.model.geometry import Matrix, dots, group_sums, level_words, unit
from ise_graph.sense.network.vocabulary import Vocabulary

Rows = NDArray[np.int64]
Scores = NDArray[np.float64]

_BLOCK = 1_000_000  # candidates, and documents times identities
_VOTE_SHARPNESS = 3.5
_TOPIC_PRIOR = 0.1
_TOPIC_SWEEPS = 15
_TAG_SHARPNESS = 3.0


@dataclass(frozen=True)
class Mentions:
    """The known words of consecutive documents, and the senses that each may have.

    A word's tokens in one document are one mention, unless their places matter. ``tokens`` gives each
    token's mention, or -1. The candidates of mention ``m`` are ``senses[starts[m]:starts[m + 1]]``.
    """

    size: int
    tokens: Rows
    documents: Rows
    words: Rows
    counts: Rows
    starts: Rows
    senses: Rows
    probabilities: Scores

    def spread(self, values: NDArray[np.number]) -> NDArray[np.number]:
        """A value for each candidate, from one for each mention."""
        return np.repeat(values, np.diff(self.starts))

    def bounds(self) -> Rows:
        """Where each document's candidates start, and where the last one's end."""
        return self.starts[np.searchsorted(self.documents, np.arange(self.size + 1))]

    def best(self) -> Rows:
        """Each mention's most probable candidate."""
        top = np.maximum.reduceat(self.probabilities, self.starts[:-1])
        tied = np.flatnonzero(self.probabilities == self.spread(top))
        return tied[np.searchsorted(tied, self.starts[:-1])]


@dataclass(frozen=True, eq=False)
class Disambiguator:
    """Eq. 8 under the ``paper`` preset. Otherwise the rule follows how identities are given out.

    ``support`` says how much each sense speaks for its label. Without it, the senses' counts stand in.
    With ``trust``, a sense's own vote counts too, beside that many times its document's score for the label.
    """

    vocabulary: Vocabulary
    vectors: Matrix
    context_vectors: Matrix
    settings: Settings
    support: Scores | None = None
    trust: float | None = None

    def blocks(self, corpus: Corpus) -> Iterator[Mentions]:
        """The mentions of all documents, in order, in bounded memory."""
        names = self.vocabulary
        senses = np.append(np.diff(names.sense_offsets), 0)
        rows = np.array([names.word_index.get(word, -1) for word in corpus.words], np.int64)
        rows[senses[rows] == 0] = -1  # a user may have deleted a word's senses
        work = np.concatenate([[0], np.cumsum(senses[rows][corpus.tokens])])[corpus.offsets]
        work = work + np.arange(len(work)) * len(names.identities)
        cuts = np.flatnonzero(np.diff(work[:-1] // _BLOCK, prepend=-1))
        for first, last in pairwise([*cuts, len(corpus)]):
            words = rows[corpus.tokens[corpus.offsets[first] : corpus.offsets[last]]]
            mentions = self._mentions(words, np.diff(corpus.offsets[first : last + 1]))
            if len(mentions.words):
                mentions = replace(mentions, probabilities=_softmax(self._scores(mentions), mentions))
            yield mentions

    def table(self, corpus: Corpus, probabilities: bool) -> pd.DataFrame:
        """A row for each token: position, word, identity, probability and perhaps probabilities."""
        names = np.array(self.vocabulary.identities, object)
        identities, chances = [np.zeros(0, object)], [np.zeros(0)]
        alternatives: list[dict[str, float]] = []
        for mentions in self.blocks(corpus):
            candidates, best = names[self.vocabulary.sense_identities[mentions.senses]], mentions.best()
            # The appended value is what -1, an unknown word, picks.
            identities.append(np.append(candidates[best], np.array([None]))[mentions.tokens])
            chances.append(np.append(mentions.probabilities[best], np.nan)[mentions.tokens])
            if probabilities:
                pairs = list(zip(candidates, mentions.probabilities.tolist(), strict=True))
                ranked = [sorted(pairs[a:b], key=lambda pair: -pair[1]) for a, b in pairwise(mentions.starts)]
                ranked.append([])
                alternatives.extend(dict(ranked[mention]) for mention in mentions.tokens)
        table = pd.DataFrame(
            {
                "position": np.arange(len(corpus.tokens)) - np.repeat(corpus.offsets[:-1], corpus.lengths),
                "word": np.array(corpus.words, object)[corpus.tokens],
                "identity": pd.Series(np.concatenate(identities), dtype=object),
                "probability": np.concatenate(chances),
            }
        )
        return table.assign(probabilities=pd.Series(alternatives, dtype=object)) if probabilities else table

    def vectors_of(self, mentions: Mentions) -> Matrix:
        """For each mention, the sense that Eq. 8 picks, or the mean of its senses by their probability."""
        if not get_preset(self.settings.preset).soft:
            return self.vectors[mentions.senses[mentions.best()]]
        chances = mentions.probabilities.astype(np.float32), mentions.senses, mentions.starts
        return csr_array(chances, shape=(len(mentions.words), len(self.vectors))) @ self.vectors

    def topic_shares(self, mentions: Mentions) -> Scores:
        """Each document's mix of identities, by expectation-maximization with their words held fixed."""
        likelihood = self._by_identity(mentions, self._likelihoods)
        shares = np.ones(likelihood.shape[1])
        for _ in range(_TOPIC_SWEEPS):
            shares = _TOPIC_PRIOR + shares * (likelihood.T @ (mentions.counts / (likelihood @ shares)))
        shares = shares.reshape(mentions.size, -1)
        return shares / shares.sum(axis=1, keepdims=True)

    def _mentions(self, words: Rows, lengths: Rows) -> Mentions:
        known = words >= 0
        documents, tokens = np.repeat(np.arange(len(lengths)), lengths)[known], np.full(len(words), -1)
        if self.settings.kind == "tags":
            tokens[known], words, counts = np.arange(known.sum()), words[known], np.ones_like(documents)
        else:
            width = len(self.vocabulary.words)
            keys = documents * width + words[known]
            keys, tokens[known], counts = np.unique(keys, return_inverse=True, return_counts=True)
            documents, words = np.divmod(keys, width)
        offsets = self.vocabulary.sense_offsets
        sizes = offsets[words + 1] - offsets[words]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        senses = np.repeat(offsets[words] - starts[:-1], sizes) + np.arange(starts[-1])
        return Mentions(len(lengths), tokens, documents, words, counts, starts, senses, np.zeros(0))

    def _scores(self, mentions: Mentions) -> Scores:
        """Each candidate's log probability, up to a constant for each mention."""
        if not get_preset(self.settings.preset).soft:
            return self._equation_8(mentions)
        if self.settings.kind == "tags":
            return self._by_neighbors(mentions)
        cells = self._cells(mentions)
        if self.settings.kind == "topic":
            return np.log(self.topic_shares(mentions).ravel()[cells] * self._likelihoods[mentions.senses])
        scores = self._label_scores(mentions).ravel()[cells]
        return scores if self.trust is None else self.trust * scores + np.log(self._votes[0][mentions.senses])

    def _equation_8(self, mentions: Mentions) -> Scores:
        """A sense's dot product with the mean context vector of the document's other tokens."""
        contexts = self.context_vectors[mentions.words]
        totals = group_sums(contexts, mentions.documents, mentions.counts, mentions.size)
        pieces = zip(pairwise(mentions.bounds()), totals, strict=True)
        scores = np.concatenate([self.vectors[mentions.senses[a:b]] @ total for (a, b), total in pieces])
        others = mentions.spread(np.bincount(mentions.documents, mentions.counts)[mentions.documents] - 1)
        scores = (scores - self._own_dots[mentions.senses]) / np.maximum(others, 1)
        return np.where(others > 0, scores, np.log(self._counts[mentions.senses]))

    def _label_scores(self, mentions: Mentions) -> Scores:
        """All of a document's tokens share its label, so each distinct word votes on that label.

        Votes add up, where naive Bayes would multiply, so that one odd word cannot veto a label.
        """
        votes, expected = self._votes
        voters = np.bincount(mentions.documents, minlength=mentions.size)[:, None]
        cast = self._by_identity(mentions, votes).sum(axis=0).reshape(mentions.size, -1)
        return _VOTE_SHARPNESS * (cast - voters * expected) * np.sqrt(len(expected) / np.maximum(voters, 1))

    def _by_neighbors(self, mentions: Mentions) -> Scores:
        """Tags change from token to token: a sense's count, and how well it fits the two words beside it."""
        contexts = self._level_contexts[mentions.words]
        around = np.zeros_like(contexts)
        together = (mentions.documents[1:] == mentions.documents[:-1])[:, None]
        around[1:] += contexts[:-1] * together
        around[:-1] += contexts[1:] * together
        fits = dots(self.vectors[mentions.senses], np.repeat(unit(around), np.diff(mentions.starts), axis=0))
        return np.log(self._counts[mentions.senses]) + _TAG_SHARPNESS * fits

    def _cells(self, mentions: Mentions) -> Rows:
        """Each candidate's place in a flat documents x identities matrix."""
        names = self.vocabulary
        rows = np.repeat(mentions.documents * len(names.identities), np.diff(mentions.starts))
        return rows + names.sense_identities[mentions.senses]

    def _by_identity(self, mentions: Mentions, sense_values: Scores) -> csr_array:
        shape = (len(mentions.words), mentions.size * len(self.vocabulary.identities))
        return csr_array((sense_values[mentions.senses], self._cells(mentions), mentions.starts), shape=shape)

    @cached_property
    def _counts(self) -> Scores:
        return np.maximum(self.vocabulary.sense_counts, 1).astype(np.float64)

    @cached_property
    def _likelihoods(self) -> Scores:
        """p(word | identity), for each sense."""
        identities = self.vocabulary.sense_identities
        return self._counts / np.bincount(identities, self._counts)[identities]

    @cached_property
    def _votes(self) -> tuple[Scores, Scores]:
        """Each sense's share of its word's vote, and each identity's share of an average word's."""
        names = self.vocabulary
        # Counts are damped because one long document can repeat a word many times.
        support = self._counts**0.75 if self.support is None else self.support
        masses = np.bincount(names.sense_identities, support)
        support = support * masses.mean() / masses[names.sense_identities]
        totals = np.bincount(names.sense_words, support)[names.sense_words]
        votes = support / (totals + 1 + 4 / len(masses))  # with few identities, a rare word is pure by chance
        expected = np.bincount(names.sense_identities, votes * totals, len(names.identities))
        return votes, expected / support.sum()

    @cached_property
    def _own_dots(self) -> Matrix:
        return dots(self.vectors, self.context_vectors[self.vocabulary.sense_words])

    @cached_property
    def _level_contexts(self) -> Matrix:
        return level_words(self.context_vectors, self.vocabulary)


def _softmax(scores: Scores, mentions: Mentions) -> Scores:
    weights = np.exp(scores - mentions.spread(np.maximum.reduceat(scores, mentions.starts[:-1])))
    return weights / mentions.spread(np.add.reduceat(weights, mentions.starts[:-1]))
