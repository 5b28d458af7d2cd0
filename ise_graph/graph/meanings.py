"""Questions about meanings in a stored corpus, answered from the stored ones where there are any."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.corpus.mentions import mentions_of_token
from ise_graph.meaning.following import assign_text, follow, recentered
from ise_graph.meaning.meanings import CERTAIN, Meanings, meaning_number
from ise_graph.meaning.word_vectors import read_as
from ise_graph.options.questions import Comparing, Finding, Listing, Nearest
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.training import train_meanings
from ise_graph.store.connection import Connection
from ise_graph.store.documents import read_labeled
from ise_graph.store.meanings.snapshot import read_state
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.vectors import published
from ise_graph.study import Study

_SHOWN = ("name", "count", "contexts", "example", "encoder", "unassigned", "status")


class _Read(NamedTuple):
    """A corpus as it was at ``moment``. ``meanings`` is None if they were not asked for."""

    moment: object
    labeled: LabeledCorpus
    meanings: Meanings | None


_last: WeakKeyDictionary[Connection, _Read] = WeakKeyDictionary()


def study(stored: StoredCorpus, finding: Finding) -> Study:
    without = isinstance(finding, Comparing | Listing) and not finding.meanings
    labeled, known = (_read(stored, False).labeled, None) if without else current(stored)
    return Study(labeled, finding, known, stored.record.settings.window)


def current(stored: StoredCorpus) -> tuple[LabeledCorpus, Meanings]:
    if stored.record.in_flux:
        raise stored.record.unfinished()
    _, labeled, known = _read(stored, True)
    assert known
    return labeled, known


def _read(stored: StoredCorpus, meanings: bool) -> _Read:
    """The last reading serves until the database is written to, as that may be an edit in Cypher.

    If the documents then prove to be the same, what was computed from them still serves.
    """
    moment, last = (stored.record, stored.connection.last_commit()), _last.get(stored.connection)
    if last and last.moment == moment and (last.meanings or not meanings):
        return last
    known: Meanings | None = None
    if meanings:
        labeled, known, fresh = read_state(stored)
        known = follow(known, fresh) if fresh.any() else known  # texts that were edited in Cypher
    else:
        labeled = read_labeled(stored)
    if last and _parts(labeled) == _parts(last.labeled):
        labeled, known = last.labeled, known and replace(known, corpus=last.labeled.corpus)
    _last[stored.connection] = read = _Read(moment, labeled, known)
    return read


def stored_meanings(stored: StoredCorpus) -> pd.DataFrame:
    columns = ["word", "number", *_SHOWN[:2], "identities", *_SHOWN[2:]]
    return pd.DataFrame(stored.meaning_nodes(keys=_SHOWN), columns=columns).rename(
        columns={"number": "meaning"}
    )


def meaning_embedding(stored: StoredCorpus, words: list[str] | None = None) -> MeaningEmbedding:
    """The stored meanings that have a vector."""
    if not (words := words or list(stored.meaning_words())):
        raise none_stored(stored.name)
    embedding, slot = published(stored), stored.record.slot
    nodes = [
        node for node in stored.meaning_nodes(words, ["name", "count", slot]) if node[slot] and node["count"]
    ]
    table = pd.DataFrame(nodes, columns=["word", "number", "name", "count", "identities"])
    vectors = np.array([node[slot] for node in nodes], np.float32).reshape(-1, embedding.vector_size)
    return MeaningEmbedding(embedding, table.rename(columns={"number": "meaning"}), vectors)


def most_similar(stored: StoredCorpus, word: str, meaning: int | str, asked: Nearest) -> pd.DataFrame:
    """The senses that are nearest to a meaning. One that is not stored is found and trained first."""
    if not isinstance(word, str):
        raise InputError(f"Give the word as text, not {word!r:.60}.")
    stored.record.require_run()
    spelled = stored.record.settings.tokenizer.normalize(word)
    names = {node["number"]: str(node["name"]) for node in stored.meaning_nodes([spelled], ["name"])}
    if names and asked.threshold is None and asked.encoder is None:
        known = meaning_embedding(stored, [spelled])
    else:
        own, embedding = study(stored, asked), published(stored)
        embedding.vocabulary.word_row(spelled)
        found = own.word(word, mentions_of_token(own.corpus, spelled))
        found, names = found.select(found.numbers > 0), dict(found.names)
        known = train_meanings(embedding, own.labeled, found.mentions.positions, found.numbers)
    if (number := meaning_number(spelled, names, meaning)) not in known.table["meaning"].tolist():
        raise NotFoundError(
            f"Meaning {number} of {spelled!r} has no vector, as the published run saw no mention of it. "
            "If its documents are newer than the vectors, run `ise embed`."
        )
    table = known.most_similar(
        spelled, number, topn=asked.topn, within=asked.within, min_count=asked.min_count
    )
    return About(word=spelled, meanings={spelled: {number: names[number]}}).on(table)


def tag(
    stored: StoredCorpus,
    text: str | Sequence[str] | Corpus | LabeledCorpus,
    probabilities: bool,
    meanings: bool,
) -> pd.DataFrame:
    """The sense and the stored meaning of each word in new text."""
    given = text.corpus if isinstance(text, LabeledCorpus) else text
    tokenizer = stored.record.settings.tokenizer
    if isinstance(given, Corpus):
        corpus = given if given.tokenizer == tokenizer else Corpus.from_documents(given.documents, tokenizer)
    elif isinstance(given, str | list | tuple) and all(isinstance(each, str) for each in given):
        texts = [given] if isinstance(given, str) else given
        corpus = Corpus.from_documents(
            [Document(str(row), each) for row, each in enumerate(texts)], tokenizer
        )
    else:
        raise InputError(
            f"tag takes a text, a list of texts or what ise.read returns, not {type(text).__name__}."
        )
    meanings = meanings and stored.record.meanings
    if meanings and stored.record.run is None:  # which can tell meanings, but not senses
        ids = np.repeat(np.array([document.id for document in corpus.documents], object), corpus.lengths)
        places = np.arange(len(corpus.tokens)) - np.repeat(corpus.offsets[:-1], corpus.lengths)
        words = np.array(corpus.words, object)[corpus.tokens]
        table = pd.DataFrame({"document": ids, "position": places, "word": words})
    else:
        table = published(stored).disambiguate(corpus, probabilities=probabilities)
    if meanings:
        table = table.assign(**_tagged(current(stored)[1], corpus))
    return table.drop(columns="document") if isinstance(given, str) else table


def none_stored(name: str, word: str | None = None) -> NotFoundError:
    command = shlex.join(["ise", "meanings", name, *(["--all"] if word is None else [word, "--store"])])
    return NotFoundError(f"{name if word is None else word!r} has no stored meanings. Run `{command}`.")


def _parts(labeled: LabeledCorpus) -> list[object]:
    corpus = labeled.corpus
    names = [list(each) for each in (corpus.documents, corpus.words, labeled.identities)]
    arrays = [each.tobytes() for each in (corpus.tokens, corpus.offsets, labeled.token_identities)]
    return [labeled.kind, labeled.options, corpus.tokenizer, corpus.preset, corpus.columns, *names, *arrays]


def _tagged(known: Meanings, corpus: Corpus) -> dict[str, object]:
    known = recentered(known, known.words.keys() & corpus.words, np.ones(len(known.numbers), bool))
    read_as(corpus, known.corpus)
    found = assign_text(known.words, corpus)
    pairs = zip(corpus.tokens.tolist(), found.numbers.tolist(), strict=True)
    names = [found.words[corpus.words[token]].names[number] if number else None for token, number in pairs]
    return {
        "meaning": pd.arrays.IntegerArray(found.numbers.astype(np.int64), found.numbers == 0),
        "name": np.array(names, object),
        "confidence": np.where(found.tokens_of(found.words), found.confidence / CERTAIN, np.nan).round(2),
    }
