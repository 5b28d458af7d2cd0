"""The way into one database: its connection, its corpora's locks, and loading and dropping."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.runtime import progress
from ise_graph.runtime.errors import BusyError, InputError
from ise_graph.server import LocalServer
from ise_graph.store import bulk, loading, sizing
from ise_graph.store.compact import HEAVY
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.dropping import delete_corpus, refuse_attached
from ise_graph.store.lock import is_held, locked
from ise_graph.store.records import RETIRED, STAGING, CorpusRecord, check_name, find_corpus, get_corpus
from ise_graph.store.schema import ensure_schema
from ise_graph.store.sources.links import Links
from ise_graph.store.swapping import finish_swap, swap_pending, take_name
from ise_graph.store.writer import Writer

_POLL_SECONDS = 0.1


class Store:
    """``local`` is the local server, if that is the one in use. It is started only when it is needed."""

    def __init__(self, opener: Callable[[], Connection], local: LocalServer | None) -> None:
        self._opener, self.local = opener, local
        self._opened = None if local else opener()
        self._writers: dict[tuple[str, int], Writer] = {}

    @classmethod
    def holding(cls, writer: Writer) -> Self:
        """The database as seen by a writer that has its lock already, perhaps on a staged corpus."""
        store = cls(lambda: writer.connection, None)
        store._writers[writer.corpus, threading.get_ident()] = writer
        return store

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def open(self) -> Connection:
        if self._opened is None:
            self._opened = self._opener()
        return self._opened

    @property
    def connection(self) -> Connection:
        return self.open()

    def is_new(self) -> bool:
        """Whether this is a local server that has never run, and so holds nothing."""
        return self._opened is None and self.local is not None and self.local.is_new()

    @contextmanager
    def writer(self, name: str) -> Iterator[Writer]:
        """The corpus's lock, which the thread that holds it can take again."""
        key = (name, threading.get_ident())
        if key in self._writers:
            yield self._writers[key]
            return
        ensure_schema(self.connection)
        with locked(self.connection, name) as writer:
            self._writers[key] = writer
            try:
                yield writer
            finally:
                del self._writers[key]

    def load(
        self,
        name: str,
        labeled: LabeledCorpus,
        *,
        window: int | None = None,
        min_count: int | None = None,
        min_edge_weight: int = 1,
        compact: bool = False,
        replace: bool = False,
        detach: bool = False,
        resume: bool = False,
        links: Links | None = None,
        vector_size: int | None = None,
        finish: loading.Finish = lambda writer, content: None,
    ) -> None:
        """Store a corpus, as ``Database.load`` describes.

        ``finish`` is called under the lock once the corpus is whole, and a replacement takes the name only
        after that. With ``resume``, what a cut job loaded from this input is kept, and only finished.
        ``links`` has the user's nodes that the documents came from. ``vector_size`` is what ``finish`` will
        train with, for which there must be room too.
        """
        check_name(name)
        if not isinstance(labeled, LabeledCorpus):
            raise InputError(f"load needs what ise.recognize returns, not {type(labeled).__name__}.")
        if not isinstance(compact, bool):
            raise InputError(f"compact must be True or False, not {compact!r}.")
        network: dict[str, Any] = {
            "window": window,
            "min_count": min_count,
            "min_edge_weight": min_edge_weight,
        }
        estimate = sizing.estimate(labeled, **network, vector_size=vector_size, compact=compact)
        sizing.require_room(estimate, self.local.home if self.local else None)
        settings = Settings.of(labeled, window, min_count, min_edge_weight)
        content = Content(labeled, settings, HEAVY if compact else None)
        job = loading.Load(content, estimate, replace, detach, resume, links or {}, finish)
        if not (self.local and bulk.load(self.local, self.open, name, job, is_new=self.is_new())):
            with self.writer(name) as writer:
                loading.load(writer, job)

    def drop(self, name: str, *, detach: bool = False) -> None:
        own_name = name.removeprefix(STAGING).removeprefix(STAGING) if isinstance(name, str) else name
        check_name(own_name)
        if not swap_pending(self.connection, own_name):
            get_corpus(self.connection, name)  # before the lock, so that a wrong name writes nothing
        if name == own_name and bulk.drop(self.local, self.connection, name, detach=detach):
            return
        with self.writer(own_name) as writer:
            finish_swap(writer)
            if name == RETIRED + own_name:
                return
            get_corpus(self.connection, name)
            if not detach:
                refuse_attached(self.connection, name)
            if find_corpus(self.connection, STAGING + name):
                delete_corpus(writer.on(STAGING + name))
            delete_corpus(writer.on(name))

    def find(self, name: str) -> CorpusRecord | None:
        """The corpus in any state, without starting a local server that has never run."""
        check_name(name)
        return None if self.is_new() else find_corpus(self.connection, name)

    def require(self, name: str) -> None:
        """Refuse a corpus that cannot be read."""
        check_name(name)
        self.record(name)

    def record(self, name: str) -> CorpusRecord:
        """A corpus that can be read. If a replacement is taking its name, that is waited for."""
        record = find_corpus(self.connection, name)
        if record is None or not record.readable:
            if swap_pending(self.connection, name):
                self._await_swap(name)
            record = get_corpus(self.connection, name)
            record.require_readable()
        return record

    def await_change(self, name: str) -> CorpusRecord:
        """The corpus, once no other writer is in the middle of changing its documents."""
        record = self.record(name)
        if not self._is_being_changed(record):
            return record
        with progress.task(f"Waiting for the change to {name!r} to finish"):
            while self._is_being_changed(self.record(name)):
                time.sleep(_POLL_SECONDS)
        return self.record(name)

    def _is_being_changed(self, record: CorpusRecord) -> bool:
        ours = (record["name"], threading.get_ident()) in self._writers
        return record.in_flux and not ours and is_held(self.connection, record["name"])

    def _await_swap(self, name: str) -> None:
        """Wait for its writer, or take its place if it was cut short."""
        with progress.task(f"Waiting for the replacement of {name!r} to take its name"):
            while swap_pending(self.connection, name):
                if (name, threading.get_ident()) in self._writers or not is_held(self.connection, name):
                    with suppress(BusyError), self.writer(name) as writer:
                        take_name(writer)
                time.sleep(_POLL_SECONDS)
