"""One stored corpus: reading it within one version, and holding its lock."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self, TypeVar

import pandas as pd
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.errors import BusyError, StateError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.store import publishing
from ise_graph.store.access import Store
from ise_graph.store.changes.applying import finish_change
from ise_graph.store.changes.finding import Finder
from ise_graph.store.changes.plan import read_plan
from ise_graph.store.compacting import make_compact
from ise_graph.store.content import Content
from ise_graph.store.documents import read_labeled
from ise_graph.store.exporting import export, open_reader
from ise_graph.store.records import SIZES, CorpusRecord
from ise_graph.store.remaining import remaining
from ise_graph.store.runs import read_runs, runs_table
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.swapping import finish_swap
from ise_graph.store.writer import Writer

T = TypeVar("T")

_READ_ATTEMPTS = 10


class StoredCorpus:
    """``just_loaded`` is the content, if the command that holds the lock has just written it."""

    def __init__(self, store: Store, name: str, just_loaded: Content | None = None) -> None:
        self.store, self.connection, self.name, self.just_loaded = store, store.connection, name, just_loaded

    @classmethod
    def held_by(cls, writer: Writer, just_loaded: Content | None = None) -> Self:
        """The corpus that a writer is working on, which may be a replacement under its staging name."""
        return cls(Store.holding(writer), writer.corpus, just_loaded)

    def record(self) -> CorpusRecord:
        return self.store.record(self.name)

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
                "compact": bool(record["compact"]),
                "meanings": bool(record["meanings"]),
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
            snapshot = read_snapshot(self.connection, self.name, record["run"])
            return remaining(self.connection, record, snapshot)

        return self.consistently(read)

    def runs(self) -> pd.DataFrame:
        return self.consistently(lambda record: runs_table(self.connection, record))

    def compact(self) -> dict[str, Any]:
        with self.writing() as writer:
            make_compact(writer)
        return self.status()

    def finder(self) -> Finder:
        return Finder(self.connection, self.name)

    def writer(self) -> AbstractContextManager[Writer]:
        return self.store.writer(self.name)

    @contextmanager
    def writing(self, detach: bool = False) -> Iterator[Writer]:
        """The lock, once whatever an earlier writer left half done is finished."""
        with self.writer() as writer:
            finish_swap(writer)
            self.record()
            publishing.finish_switch(writer)
            finish_change(writer, detach=detach)
            yield writer

    def cut_change(self) -> dict[str, str]:
        """``Plan.outcomes`` of the change that was cut short, if any, which ``writing`` will finish."""
        return self.consistently(
            lambda record: (
                read_plan(self.connection, self.name).outcomes() if record["state"] == "changing" else {}
            )
        )

    def read(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a statement of cypher/ with this ``$corpus``, within one run."""
        return self.consistently(lambda _: self.connection.table(statement, corpus=self.name, **parameters))

    def consistently(self, read: Callable[[CorpusRecord], T]) -> T:
        """Call ``read`` again until the corpus was neither changed nor published to while it ran.

        If it refuses a corpus that is half changed, with a StateError, the change is waited for.
        """
        record = self.record()
        for _ in range(_READ_ATTEMPTS):
            before = record
            try:
                result = read(before)
            except Exception as error:  # half of one version and half of another can fail in any way
                refused = isinstance(error, StateError)
                record = self.store.await_change(self.name) if refused else self.record()
                if record.version != before.version:
                    continue
                if refused and record.in_flux:
                    raise record.unfinished() from error
                raise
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
