"""Questions about meanings in a stored corpus, answered from the stored ones where there are any."""

import shlex
from dataclasses import replace

import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.meaning.following import follow
from ise_graph.meaning.meanings import Meanings
from ise_graph.options.questions import Comparing, Finding, Listing
from ise_graph.runtime.errors import NotFoundError, StateError
from ise_graph.store.changes.checking import check as check_graph
from ise_graph.store.meanings.checking import check_meanings
from ise_graph.store.meanings.reading import MeaningReader
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus
from ise_graph.study import Study

_SHOWN = ("name", "count", "contexts", "example", "encoder", "unassigned", "status")


def reader_of(stored: StoredCorpus) -> MeaningReader:
    return MeaningReader(stored.connection, stored.record())


def study(stored: StoredCorpus, finding: Finding, last: Study | None = None) -> Study:
    """Documents and meanings of one and the same version of the corpus.

    Only reading the documents shows whether they were edited in Cypher. If they are as in the ``last`` study,
    what that one has computed from them serves again.
    """

    def read(record: CorpusRecord) -> Study:
        if isinstance(finding, Comparing | Listing) and not finding.meanings:
            labeled, known = stored.labeled(), None
        else:
            labeled, known = current(MeaningReader(stored.connection, record))
        if last and _same(labeled, last.labeled):
            labeled, known = last.labeled, known and replace(known, corpus=last.corpus)
        return Study(labeled, finding, known, record.settings.window)

    return stored.when_ready(read)


def _same(a: LabeledCorpus, b: LabeledCorpus) -> bool:
    def parts(own: LabeledCorpus) -> list[object]:
        corpus = own.corpus
        names = [list(each) for each in (corpus.documents, corpus.words, own.identities)]
        arrays = [each.tobytes() for each in (corpus.tokens, corpus.offsets, own.token_identities)]
        return [own.kind, own.options, corpus.tokenizer, corpus.preset, corpus.columns, *names, *arrays]

    return parts(a) == parts(b)


def current(reader: MeaningReader) -> tuple[LabeledCorpus, Meanings]:
    """Texts that were edited in Cypher get their meanings here, for this one answer."""
    if reader.record["meanings_pending"]:
        raise reader.record.unfinished()
    labeled, known, fresh = reader.state()
    return labeled, follow(known, fresh) if fresh.any() else known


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
