"""Which meaning each word of a question has. Only the nodes of its own words are read."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.meaning import clustering
from ise_graph.meaning.encoders.choosing import Encoder, successor
from ise_graph.meaning.encoders.model import SIZE
from ise_graph.meaning.finding import read_words
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError
from ise_graph.sense.model.geometry import unit
from ise_graph.store.connection import Rows
from ise_graph.store.stored import StoredCorpus

_LONGEST = 10_000  # characters of a question
_RIVAL = 0.5  # a meaning that is this likely beside the likeliest cannot be ruled out
_VOTERS = 20


@dataclass(frozen=True)
class Term:
    """A word of a question. ``wanted`` has the numbers of the meanings that it may have there."""

    word: str
    weight: float
    names: Mapping[int, str]
    wanted: tuple[int, ...]

    @property
    def narrowed(self) -> bool:
        return len(self.wanted) < len(self.names)


class Match(NamedTuple):
    """A term's mention in a document. ``number`` is its meaning, or 0 if it has none."""

    term: Term
    place: int
    identity: str
    number: int

    @property
    def fits(self) -> bool:
        return not self.term.narrowed or self.number in self.term.wanted


@dataclass(frozen=True)
class Question:
    """``terms`` has the words that the corpus has, rarest first, and ``unknown`` the others."""

    stored: StoredCorpus
    terms: Sequence[Term]
    unknown: Sequence[str] = ()

    def ranked(
        self, topn: int, identities: list[str] | None = None, where: Mapping[str, Any] | None = None
    ) -> Rows:
        return self.stored.read(
            "search/documents",
            words=[term.word for term in self.terms],
            meanings=[list(term.wanted) if term.narrowed else None for term in self.terms],
            identities=identities,
            where=where or {},
            topn=topn,
        )

    def matches(self, ids: Iterable[str]) -> dict[str, list[Match]]:
        """For each of these documents, all its mentions of the terms."""
        terms, found = {term.word: term for term in self.terms}, defaultdict(list)
        for row in self.stored.read("search/mentions", ids=[*ids], words=[*terms]):
            numbers = {place: number for _, number, places in row["meanings"] for place in places}
            for place, word, identity in row["mentions"]:
                alone = next(iter(terms[word].names)) if len(terms[word].names) == 1 else 0
                found[row["document"]].append(Match(terms[word], place, identity, numbers.get(place, alone)))
        return found

    def narrowed(self, chances: Mapping[str, Mapping[int, float]]) -> "Question":
        """Without the meanings that are far less likely than their word's likeliest."""
        terms = []
        for term in self.terms:
            own = chances.get(term.word, {})
            least = _RIVAL * max(own.values(), default=0)
            terms.append(replace(term, wanted=tuple(n for n in term.wanted if own.get(n, 0) >= least)))
        return replace(self, terms=terms)


def understand(stored: StoredCorpus, text: str) -> Question:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"Give the question as text, not {text!r:.60}.")
    if len(text) > _LONGEST:
        raise InputError(f"A question has at most {_LONGEST:,} characters, not {len(text):,}. Shorten it.")
    text = text.encode(errors="replace").decode()  # the driver refuses half a surrogate pair
    asked = Corpus.from_documents([Document("", text)], stored.record.settings.tokenizer)
    rows = stored.read("search/words", words=list(asked.words))
    terms = []
    for row in sorted(rows, key=lambda row: row["count"]):
        names = {meaning["number"]: meaning["name"] for meaning in row["meanings"]}
        terms.append(
            Term(row["word"], math.log1p(stored.record.sizes["tokens"] / row["count"]), names, tuple(names))
        )
    unknown = [word for word in asked.words if all(word != term.word for term in terms)]
    question = Question(stored, terms, unknown)
    if len(asked.words) < 2:  # alone, a word would get its commonest meaning
        return question
    several = {row["word"]: row["meanings"] for row in rows if len(row["meanings"]) > 1}
    chances = _encoded(asked, several)
    return question.narrowed(chances if len(chances) == len(several) else _voted(question) | chances)


def _encoded(asked: Corpus, several: Mapping[str, Rows]) -> dict[str, dict[int, float]]:
    """The chance of each meaning, for the words whose encoder can read the question."""
    by_encoder, chances = defaultdict(list), {}
    for word, meanings in several.items():
        if encoder := _usable(meanings[0]["encoder"]):
            by_encoder[encoder].append(word)
    with progress.silenced():
        for encoder, words in by_encoder.items():
            wanted = np.isin(np.array(asked.words, object), words)[asked.tokens]
            for mentions, vectors in read_words(asked, wanted, encoder):
                meanings = several[mentions.word]
                centers = [np.frombuffer(m["centers"], "<f2").reshape(-1, SIZE) for m in meanings]
                numbers = np.repeat([m["number"] for m in meanings], list(map(len, centers)))
                each = clustering.likelihoods(unit(vectors), np.vstack(centers).astype(np.float32))
                each *= each.sum(axis=1, keepdims=True) >= clustering.UNSURE
                chances[mentions.word] = {int(n): float(each[:, numbers == n].sum()) for n in numbers}
    return chances


@cache
def _usable(stored: str | None) -> Encoder | None:
    """Centers are of no use once a release has brought other weights."""
    encoder = Encoder(**json.loads(stored)) if stored else None
    return encoder if encoder and successor(encoder) == encoder else None


def _voted(question: Question) -> dict[str, Mapping[int, float]]:
    """For the corpus's own encoder: the meanings in the documents that have most of the question's words."""
    votes: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for matches in question.matches(row["document"] for row in question.ranked(_VOTERS)).values():
        used = {(match.term.word, match.number) for match in matches}
        for word, number in used:
            votes[word][number] += (len(dict(used)) - 1) * bool(number)
    return dict(votes)
