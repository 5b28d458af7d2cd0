"""A Neo4j database, and the corpora in it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import pandas as pd

from ise_graph import sizing
from ise_graph.corpus import LabeledCorpus
from ise_graph.errors import InputError
from ise_graph.graph.graph import Graph
from ise_graph.server import Address, LocalServer
from ise_graph.settings import Settings
from ise_graph.store import bulk, loading
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.dropping import delete_corpus, refuse_attached
from ise_graph.store.lock import locked
from ise_graph.store.records import SIZES, STAGING, all_corpora, check_name, find_corpus, get_corpus
from ise_graph.store.schema import ensure_schema
from ise_graph.store.writer import Writer


def connect(
    uri: str | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Database":
    """Connect to ``uri``, else to NEO4J_URI, else to the local server, which is started if need be.

    The other arguments default to NEO4J_USERNAME (else "neo4j"), NEO4J_PASSWORD and NEO4J_DATABASE.
    """
    opened = connect_on_first_use(uri, username=username, password=password, database=database)
    opened._open()
    return opened


def connect_on_first_use(
    uri: str | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Database":
    """As ``connect``, so that a first load need not start the local server only to stop it again."""
    if uri is None and not os.environ.get("NEO4J_URI"):
        if username is not None or password is not None:
            raise InputError("A login was given, but no server. Set NEO4J_URI, or give --uri.")
        local = LocalServer()
        opened = Database(lambda: Connection(local.start(), database, local.home), local)
        if database is not None:  # which may not exist
            opened._open()
        return opened
    address = Address(
        (os.environ["NEO4J_URI"] if uri is None else uri).strip(),
        username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", "") if password is None else password,
    )
    return Database(partial(Connection, address, database or os.environ.get("NEO4J_DATABASE") or None), None)


class Database:
    """Get one from ``ise.connect``."""

    def __init__(self, opener: Callable[[], Connection], local: LocalServer | None) -> None:
        self._opener, self._local = opener, local
        self._opened = None if local else opener()
        self._writers: dict[tuple[str, int], Writer] = {}

    def __repr__(self) -> str:
        return f"<Database at {self._connection.address.uri}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        if self._opened:
            self._opened.close()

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
    ) -> Graph:
        """Store a corpus and its network, counted as ``build_network`` would.

        With ``replace``, a corpus of this name is deleted once the new one is whole. That is refused if
        relationships of your own are attached to it, unless ``detach`` lets them be deleted too.
        """
        check_name(name)
        if not isinstance(labeled, LabeledCorpus):
            raise InputError(f"load needs what ise.recognize returns, not {type(labeled).__name__}.")
        job = sizing.estimate(labeled, window=window, min_count=min_count, min_edge_weight=min_edge_weight)
        sizing.require_room(job, self._local.home if self._local else None)
        content = Content(labeled, Settings.of(labeled, window, min_count, min_edge_weight))
        if self._local and self._is_new() and bulk.load_first(self._local, self._open, name, content, job):
            return Graph(self, name)
        if not bulk.load(self._local, self._connection, name, content, job, replace=replace, detach=detach):
            with self._writer(name) as writer:
                loading.load(writer, content, job.relationships, replace=replace, detach=detach)
        return Graph(self, name)

    def graph(self, name: str) -> Graph:
        """A corpus that is already stored."""
        check_name(name)
        if loading.swap_pending(self._connection, name):
            with self._writer(name) as writer:
                loading.finish_swap(writer)
        get_corpus(self._connection, name).require_readable()
        return Graph(self, name)

    def corpora(self) -> pd.DataFrame:
        """Every corpus, whole or not, with its state, sizes and published run."""
        columns = ["name", "state", "kind", *SIZES, "run", "created"]
        table = pd.DataFrame([record.properties for record in all_corpora(self._connection)], columns=columns)
        return table.astype(dict.fromkeys([*SIZES, "run"], "Int64"), errors="ignore")

    def drop(self, name: str, *, detach: bool = False) -> None:
        """Delete a corpus, with its runs and indexes.

        This is refused if relationships of your own are attached to it, unless ``detach`` lets them
        be deleted too. Your own nodes always stay.
        """
        own_name = name.removeprefix(STAGING) if isinstance(name, str) else name
        check_name(own_name)
        if not loading.swap_pending(self._connection, own_name):
            get_corpus(self._connection, name)  # before the lock, so that a wrong name writes nothing
        if name == own_name and bulk.drop(self._local, self._connection, name, detach=detach):
            return
        with self._writer(own_name) as writer:
            loading.finish_swap(writer)
            get_corpus(self._connection, name)
            if not detach:
                refuse_attached(self._connection, name)
            if find_corpus(self._connection, STAGING + name):
                delete_corpus(writer.on(STAGING + name))
            delete_corpus(writer.on(name))

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run any Cypher statement. Nodes and relationships come back as dicts of their properties."""
        return self._connection.query(cypher, parameters)

    def _open(self) -> Connection:
        if self._opened is None:
            self._opened = self._opener()
        return self._opened

    @property
    def _connection(self) -> Connection:
        return self._open()

    def _is_new(self) -> bool:
        """Whether this is a local server that has never run, and so holds nothing."""
        return self._opened is None and self._local is not None and self._local.is_new()

    @contextmanager
    def _writer(self, name: str) -> Iterator[Writer]:
        """The corpus's lock, which the thread that holds it can take again."""
        key = (name, threading.get_ident())
        if key in self._writers:
            yield self._writers[key]
            return
        ensure_schema(self._connection)
        with locked(self._connection, name) as writer:
            self._writers[key] = writer
            try:
                yield writer
            finally:
                del self._writers[key]
