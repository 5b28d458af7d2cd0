"""A corpus in Neo4j: reading it back, publishing vectors to it, and what the other features stand on."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from scipy.sparse import csr_array

from ise_graph.corpus import LabeledCorpus
from ise_graph.embedding import Embedding
from ise_graph.errors import BusyError, InputError, NotFoundError, StateError, require_count
from ise_graph.network import Network
from ise_graph.settings import Settings
from ise_graph.store import publishing
from ise_graph.store.content import digest
from ise_graph.store.documents import read_labeled
from ise_graph.store.exporting import export, open_reader
from ise_graph.store.records import SIZES, CorpusRecord, get_corpus
from ise_graph.store.runs import read_runs, runs_table
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.writer import Writer
from ise_graph.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ise_graph.graph.database import Database

T = TypeVar("T")

_READ_ATTEMPTS = 10


class StoredGraph:
    def __init__(self, database: "Database", name: str) -> None:
        self._database, self._connection, self._name = database, database._connection, name

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def settings(self) -> Settings:
        return self._record().settings

    def status(self) -> dict[str, Any]:
        """The corpus's state, sizes and settings, and its published run (None if there is none)."""

        def read(record: CorpusRecord) -> dict[str, Any]:
            settings = record.settings
            runs = {run["id"]: run for run in read_runs(self._connection, self.name)}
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

        return self._consistently(read)

    def export(self, *, min_edge_weight: int = 1) -> Network:
        """The network as it is in Neo4j, edits included, without edges lighter than ``min_edge_weight``."""
        require_count("min_edge_weight", min_edge_weight)
        return self._when_ready(lambda record: export(self._connection, record, min_edge_weight))

    def labeled(self) -> LabeledCorpus:
        """The stored documents, with their metadata and every token's identity."""
        return self._when_ready(lambda record: read_labeled(self._connection, record))

    def publish(self, embedding: Embedding) -> int:
        """Store the vectors as a new run, and return its id. Readers see the old run until then."""
        with self._writer() as writer:
            return publishing.publish(writer, embedding, self._before_switch)

    def embedding(self) -> Embedding:
        """The published run, exactly as it was published."""

        def read(record: CorpusRecord) -> Embedding:
            record.require_run()
            return read_snapshot(self._connection, self.name, record["run"])

        return self._consistently(read)

    def runs(self) -> pd.DataFrame:
        """Every run, oldest first. ``status`` is "published", "previous" or "retired"."""
        return self._consistently(lambda record: runs_table(self._connection, record))

    def rollback(self) -> int:
        """Publish the run before this one again, and return its id. Only one step back is kept."""
        with self._writer() as writer:
            return publishing.rollback(writer, self._before_switch)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers off the corpus, as between an export and its publish. Raises BusyError."""
        with self._writer() as writer:
            self._record()
            publishing.finish_switch(writer)
            yield

    def _writer(self) -> AbstractContextManager[Writer]:
        return self._database._writer(self.name)

    def _before_switch(self) -> None:
        """Called under the lock just before the pointer moves, to clear what belongs to the old run."""

    def _record(self) -> CorpusRecord:
        record = get_corpus(self._connection, self.name)
        record.require_readable()
        return record

    def _require_run(self) -> None:
        self._record().require_run()

    def _read(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a statement of cypher/ with this ``$corpus``, within one run."""
        return self._consistently(lambda _: self._connection.table(statement, corpus=self.name, **parameters))

    def _consistently(self, read: Callable[[CorpusRecord], T]) -> T:
        """Call ``read`` again until the corpus was neither changed nor published to while it ran."""
        record = self._record()
        for _ in range(_READ_ATTEMPTS):
            before = record
            try:
                result = read(before)
            except (InputError, NotFoundError, StateError):
                if (record := self._record()).version == before.version:
                    raise
            else:
                if (record := self._record()).version == before.version:
                    return result
        raise BusyError(f"{self.name!r} kept changing while it was being read. Try again.")

    def _when_ready(self, read: Callable[[CorpusRecord], T]) -> T:
        def checked(record: CorpusRecord) -> T:
            record.require_ready()
            return read(record)

        return self._consistently(checked)

    @contextmanager
    def _edge_source(self) -> Iterator[tuple[Vocabulary, csr_array, Settings, Callable[[Any], csr_array]]]:
        """An export without its context edges, and a function that reads those of any rows, anywhere."""
        with self.writing():
            reader = self._when_ready(lambda record: open_reader(self._connection, record))
            yield reader.vocabulary, reader.sense_identity(), reader.settings, reader.portable()

    def _loaded_from(
        self, labeled: LabeledCorpus, window: int | None, min_count: int | None, min_edge_weight: int = 1
    ) -> bool:
        """Whether the corpus was loaded from exactly this, with no document added or removed since."""
        settings = Settings.of(labeled, window, min_count, min_edge_weight)
        return self._record()["digest"] == digest(labeled, settings)
