"""The way into one database: its connection, its corpora's locks, and loading and dropping."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ise_graph.runtime.errors import InputError
from ise_graph.server import LocalServer
from ise_graph.store import bulk, loading, sizing
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.dropping import delete_corpus, refuse_attached
from ise_graph.store.lock import locked
from ise_graph.store.records import STAGING, CorpusRecord, check_name, find_corpus, get_corpus
from ise_graph.store.schema import ensure_schema
from ise_graph.store.writer import Writer
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.settings import Settings


class Store:
    """``local`` is the local server, if that is the one in use. It is started only when it is needed."""

    def __init__(self, opener: Callable[[], Connection], local: LocalServer | None) -> None:
        self._opener, self.local = opener, local
        self._opened = None if local else opener()
        self._writers: dict[tuple[str, int], Writer] = {}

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
        replace: bool = False,
        detach: bool = False,
    ) -> None:
        check_name(name)
        if not isinstance(labeled, LabeledCorpus):
            raise InputError(f"load needs what ise.recognize returns, not {type(labeled).__name__}.")
        job = sizing.estimate(labeled, window=window, min_count=min_count, min_edge_weight=min_edge_weight)
        sizing.require_room(job, self.local.home if self.local else None)
        content = Content(labeled, Settings.of(labeled, window, min_count, min_edge_weight))
        if self.local and self.is_new() and bulk.load_first(self.local, self.open, name, content, job):
            return
        if not bulk.load(self.local, self.connection, name, content, job, replace=replace, detach=detach):
            with self.writer(name) as writer:
                loading.load(writer, content, job.relationships, replace=replace, detach=detach)

    def drop(self, name: str, *, detach: bool = False) -> None:
        own_name = name.removeprefix(STAGING) if isinstance(name, str) else name
        check_name(own_name)
        if not loading.swap_pending(self.connection, own_name):
            get_corpus(self.connection, name)  # before the lock, so that a wrong name writes nothing
        if name == own_name and bulk.drop(self.local, self.connection, name, detach=detach):
            return
        with self.writer(own_name) as writer:
            loading.finish_swap(writer)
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
        """Refuse a corpus that cannot be read, after finishing a replacement that was cut short."""
        check_name(name)
        if loading.swap_pending(self.connection, name):
            with self.writer(name) as writer:
                loading.finish_swap(writer)
        get_corpus(self.connection, name).require_readable()
