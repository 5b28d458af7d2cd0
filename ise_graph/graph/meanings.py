"""Questions about meanings in a stored corpus, answered from the stored ones where there are any."""

import shlex
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import pandas as pd

from ise_graph.analysis.concordance import concordance_table
from ise_graph.analysis.meanings import meaning_table
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.mentions import typed_forms
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.meaning.following import follow
from ise_graph.meaning.lexicon import Lexicon, check_recipe
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime.errors import NotFoundError, StateError
from ise_graph.store.changes.checking import check as check_graph
from ise_graph.store.meanings.checking import check_meanings
from ise_graph.store.meanings.reading import MeaningReader
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus

T = TypeVar("T")

_SHOWN = ("name", "count", "contexts", "example", "encoder", "unassigned", "status")


def reader_of(stored: StoredCorpus) -> MeaningReader:
    return MeaningReader(stored.connection, stored.record())


def with_lexicon(
    stored: StoredCorpus,
    answer: Callable[[LabeledCorpus, Lexicon], T],
    encoder: EncoderName | None = None,
    threshold: float | None = None,
    seed: int | None = None,
) -> T:
    """Call ``answer`` with documents and meanings of one and the same version of the corpus."""
    check_recipe(threshold, seed)
    labeled, known = stored.when_ready(lambda record: current(MeaningReader(stored.connection, record)))
    return answer(
        labeled, Lexicon(labeled.corpus, encoder=encoder, threshold=threshold, seed=seed, stored=known)
    )


def current(reader: MeaningReader) -> tuple[LabeledCorpus, Meanings]:
    """Texts that were edited in Cypher get their meanings here, for this one answer."""
    if reader.record["meanings_pending"]:
        raise reader.record.unfinished()
    labeled, known, fresh = reader.state()
    return labeled, follow(known, fresh) if fresh.any() else known


def meanings(
    stored: StoredCorpus, word: str | Iterable[str] | None, recipe: dict[str, Any], **options: Any
) -> pd.DataFrame:
    forms = None if word is None else typed_forms(word)
    return with_lexicon(
        stored, lambda labeled, known: meaning_table(labeled, known, forms, **options), **recipe
    )


def concordance(
    stored: StoredCorpus, word: str | Iterable[str], recipe: dict[str, Any], **options: Any
) -> pd.DataFrame:
    forms = typed_forms(word)
    return with_lexicon(
        stored, lambda labeled, known: concordance_table(labeled, known, forms, **options), **recipe
    )


def stored_meanings(stored: StoredCorpus) -> pd.DataFrame:
    def read(record: CorpusRecord) -> pd.DataFrame:
        reader = MeaningReader(stored.connection, record)
        nodes = reader.nodes(list(reader.words()), _SHOWN)
        table = pd.DataFrame(nodes, columns=["word", "number", *_SHOWN[:2], "identities", *_SHOWN[2:]])
        return table.rename(columns={"number": "meaning"})

    return stored.consistently(read)


def check(stored: StoredCorpus) -> pd.DataFrame:
    """The problems of the graph, and then those of its meanings."""

    def read(record: CorpusRecord) -> pd.DataFrame:
        table, reader = check_graph(stored.finder(), record), MeaningReader(stored.connection, record)
        if reader.any and record["state"] == "ready":
            try:
                table = pd.concat([table, check_meanings(reader)], ignore_index=True)
            except StateError:
                if table.empty:  # or it is a damaged document, which the table has
                    raise
        return table

    return stored.consistently(read)


def none_stored(name: str, word: str | None = None) -> NotFoundError:
    command = shlex.join(["ise", "meanings", name, *(["--all"] if word is None else [word, "--store"])])
    subject = repr(name) if word is None else repr(word)
    return NotFoundError(f"{subject} has no stored meanings. Run `{command}`.")
