"""One stored corpus: reading it within one version, and holding its lock."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

import pandas as pd
from scipy.sparse import csr_array

from ise_graph.model.embedding import Embedding
from ise_graph.network import Network
from ise_graph.network.vocabulary import Vocabulary
from ise_graph.runtime.errors import BusyError, InputError, NotFoundError, StateError
from ise_graph.store import loading, publishing
from ise_graph.store.access import Store
from ise_graph.store.changes.applying import finish_change
from ise_graph.store.changes.finding import Finder
from ise_graph.store.content import digest
from ise_graph.store.documents import read_labeled
from ise_graph.store.exporting import export, open_reader
from ise_graph.store.records import SIZES, CorpusRecord, get_corpus
from ise_graph.store.runs import read_runs, runs_table
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.writer import Writer
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.settings import Settings

T = TypeVar("T")

_READ_ATTEMPTS = 10


class StoredCorpus:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.connection, self.name = store, store.connection, name

    def record(self) -> CorpusRecord:
        record = get_corpus(self.connection, self.name)
        record.require_readable()
        return record

    def status(self) -> dict[str, Any]:

        def read(record: CorpusRecord) -> dict[str, Any]:
            settings = record.settings
            runs = {run["id"]: run for run in read_runs(self.connection, self.name)}
            published = runs.get(record["run"], {})
            return {
                **{key: record[key] for key in ("name", "state", "created", "kind", *SIZES)},
                **{
                    key: getattr(settings, key)
                    for key in ("preset", "window", "min_count", "min_edge_weight")
                },
                "run": record["run"],
                **{key: published.get(key) for key in ("vector_size", "fingerprint")},
            }

        return self.consistently(read)

    def network(self, min_edge_weight: int = 1) -> Network:
        return self.when_ready(lambda record: export(self.connection, record, min_edge_weight))

    def labeled(self) -> LabeledCorpus:
        return self.when_ready(lambda record: read_labeled(self.connection, record))

    def embedding(self) -> Embedding:

        def read(record: CorpusRecord) -> Embedding:
            record.require_run()
            return read_snapshot(self.connection, self.name, record["run"])

        return self.consistently(read)

    def runs(self) -> pd.DataFrame:
        return self.consistently(lambda record: runs_table(self.connection, record))

    def finder(self) -> Finder:
        return Finder(self.connection, self.name)

    def writer(self) -> AbstractContextManager[Writer]:
        return self.store.writer(self.name)

    @contextmanager
    def writing(self, detach: bool = False) -> Iterator[Writer]:
        """The lock, once whatever an earlier writer left half done is finished."""
        with self.writer() as writer:
            loading.finish_swap(writer)  # of a refit that was cut short
            self.record()
            publishing.finish_switch(writer)
            finish_change(writer, detach=detach)
            yield writer

    def read(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a statement of cypher/ with this ``$corpus``, within one run."""
        return self.consistently(lambda _: self.connection.table(statement, corpus=self.name, **parameters))

    def consistently(self, read: Callable[[CorpusRecord], T]) -> T:
        """Call ``read`` again until the corpus was neither changed nor published to while it ran."""
        record = self.record()
        for _ in range(_READ_ATTEMPTS):
            before = record
            try:
                result = read(before)
            except (InputError, NotFoundError, StateError):
                if (record := self.record()).version == before.version:
                    raise
            else:
                if (record := self.record()).version == before.version:
                    return result
        raise BusyError(f"{self.name!r} kept changing while it was being read. Try again.")

    def when_ready(self, read: Callable[[CorpusRecord], T]) -> T:
        def checked(record: CorpusRecord) -> T:
            record.require_ready()
            return read(record)

        return self.consistently(checked)

    @contextmanager
    def edge_source(self) -> Iterator[tuple[Vocabulary, csr_array, Settings, Callable[[Any], csr_array]]]:
        """An export without its context edges, and a function that reads those of any rows, anywhere."""
        with self.writing():
            reader = self.when_ready(lambda record: open_reader(self.connection, record))
            yield reader.vocabulary, reader.sense_identity(), reader.settings, reader.portable()

    def loaded_from(
        self, labeled: LabeledCorpus, window: int | None, min_count: int | None, min_edge_weight: int = 1
    ) -> bool:
        """Whether the corpus was loaded from exactly this, with no document added or removed since."""
        settings = Settings.of(labeled, window, min_count, min_edge_weight)
        return self.record()["digest"] == digest(labeled, settings)
