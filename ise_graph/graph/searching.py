"""Documents for a question, in the question's meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities.columns import Choice, Column
from ise_graph.corpus.identities.filters import Where, conditions, meeting
from ise_graph.corpus.sentences import one_line, sentence_around
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.graph.meanings import none_stored
from ise_graph.graph.question import Match, Question, understand
from ise_graph.options.questions import Searching
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import listing
from ise_graph.store.connection import Rows
from ise_graph.store.documents import property_name, to_document
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.values import to_python

_COLUMNS = ["document", "score", "identity", "passage", "meanings"]


def search(stored: StoredCorpus, text: str, asked: Searching) -> pd.DataFrame:
    question = understand(stored, text)
    identities, topn = _identities(stored, asked.identity), asked.topn
    allowed = _allowed(stored, asked.where)
    readings = _readings(question)
    lists = [[(row, own) for row in own.ranked(int(topn), identities, allowed)] for own in readings]
    hits: dict[str, tuple[dict[str, Any], Question]] = {}
    for row, own in filter(None, chain(*zip_longest(*lists))):  # the readings take turns
        if len(hits) < topn:
            hits.setdefault(row["document"], (row, own))
    rows, tokenizer = [], stored.record.settings.tokenizer
    for reading in readings:
        found = {id: row for id, (row, own) in hits.items() if own is reading}
        for id, matches in reading.matches(found).items() if found else ():
            if own := [m for m in matches if m.fits and m.identity in (identities or [m.identity])]:
                rows.append(found[id] | _described(found[id]["text"], own, tokenizer))
    return _table(rows, question, len(readings) > 1)


def in_other_meanings(stored: StoredCorpus, text: str, elements: Sequence[str]) -> tuple[set[str], list[str]]:
    """Those of some nodes whose text has the question's words in other meanings, and notes on it."""

    def contradicts(matches: list[Match]) -> bool:
        told = [match for match in matches if match.term.narrowed and match.number]
        return _weight(match for match in told if match.fits) < _weight(told) / 2

    if not stored.record.meanings:
        raise none_stored(stored.name)
    question = understand(stored, text)
    rows = stored.read("search/of_nodes", elements=list(elements))
    if elements and not any(row["documents"] for row in rows):
        return set(), [f"None of these nodes is a document of {stored.name!r}, so none was left out."]
    matches = question.matches({id for row in rows for id in row["documents"]})
    other = {r["element"] for r in rows if contradicts([m for id in r["documents"] for m in matches[id]])}
    return other, _notes(question, False)


def _readings(question: Question) -> list[Question]:
    """If the word that weighs most could mean anything, the question is asked once for each meaning."""
    if not question.terms or len((first := question.terms[0]).names) < 2 or first.narrowed:
        return [question]
    return [replace(question, terms=[replace(first, wanted=(n,)), *question.terms[1:]]) for n in first.names]


def _described(text: str, matches: list[Match], tokenizer: Tokenizer) -> dict[str, Any]:
    """The sentence that has most of the question's weight, who speaks there, and the meanings."""
    spans, sentences, bounds = tokenizer.spans(text), dict[tuple[int, int], list[Match]](), (0, 0)
    for match in matches:
        _, start, end = spans[match.place] if match.place < len(spans) else ("", 0, 0)  # edited in Cypher
        if start >= bounds[1]:
            bounds = sentence_around(text, start, end, tokenizer.language)
        sentences.setdefault(bounds, []).append(match)
    low, high = max(sentences, key=lambda bounds: _weight(sentences[bounds]))
    ranked = sorted((match for match in matches if match.number), key=lambda match: -match.term.weight)
    names = {(m.term.word, m.number): m.term.names.get(m.number) for m in ranked}
    return {
        "identity": max(sentences[low, high], key=lambda match: match.term.weight).identity,
        "passage": one_line(tokenizer.quotable(text)[low:high]),
        "meanings": [{"word": word, "meaning": n, "name": name} for (word, n), name in names.items()],
    }


def _weight(matches: Iterable[Match]) -> float:
    return sum({match.term.word: match.term.weight for match in matches}.values())


def _table(rows: Rows, question: Question, parted: bool) -> pd.DataFrame:
    rows = sorted(rows, key=lambda row: (-row["score"], row["document"]))
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"score": float})
    if any(row["node"] is not None for row in rows):
        table["node"] = [to_python(row["node"]) for row in rows]
    notes = _notes(question, parted)
    if not question.stored.record.meanings:
        notes.append(f"Words were matched in any meaning. {none_stored(question.stored.name)}")
    taken = {term.word: {n: term.names[n] for n in term.wanted} for term in question.terms if term.narrowed}
    return About(notes=notes, word=question.terms[0].word if parted else "", meanings=taken).on(table)


def _notes(question: Question, parted: bool) -> list[str]:
    notes, untold = [], [term.word for term in question.terms if len(term.names) > 1 and not term.narrowed]
    if parted:
        notes.append(
            f"The question is too short to tell which meaning of {untold.pop(0)!r} it has, so each meaning "
            "has hits of its own. More words would tell."
        )
    if untold:
        notes.append(f"The question does not tell the meaning of {listing(untold, 5)}, so any matches.")
    if question.unknown:
        notes.append(f"No document has {listing(question.unknown, 5)}.")
    elif not question.terms:
        notes.append("The question has only stop words, which are not indexed. `ise concordance` finds them.")
    return notes


def _identities(stored: StoredCorpus, identity: Choice | None) -> list[str] | None:
    if identity is None:
        return None
    rows = stored.read("explore/identities")
    return sorted(Column("identity", [(row["identity"],) for row in rows]).choose(identity))


def _allowed(stored: StoredCorpus, where: Where | None) -> dict[str, list[Any]]:
    """The values that meet the conditions, for each property. Only the different values are read."""
    if not (wanted := conditions(where)):
        return {}
    present = {key for row in stored.read("search/columns") for key in row["keys"]}
    header = _stand_ins(stored, [dict.fromkeys(present)])
    names = {property_name(Column.of(header, column).name) for column, *_ in wanted}
    keys = sorted(names & present) + ["label", "labels"] * (not names <= present)
    rows = stored.read("search/values", keys=keys)
    nodes = [dict(zip(keys, row["values"], strict=True)) for row in rows]
    kept = [nodes[row] for row in np.flatnonzero(meeting(_stand_ins(stored, nodes), where)[0])]
    return {key: ["" if node[key] is None else node[key] for node in kept] for key in keys}


def _stand_ins(stored: StoredCorpus, nodes: Sequence[Mapping[str, Any]]) -> Corpus:
    """Documents with these properties and no text, so that conditions mean what they mean elsewhere."""
    documents = [
        to_document({**node, "id": str(row), "text": "", "labels": node.get("labels") or ()})
        for row, node in enumerate(nodes)
    ]
    none, offsets = np.empty(0, np.int32), np.zeros(len(nodes) + 1, np.int64)
    return Corpus(documents, [], none, offsets, Tokenizer(), columns=stored.record.columns)
