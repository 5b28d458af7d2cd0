"""A Neo4j database, and the corpora in it."""

import os
import shutil
from typing import Any, Self

import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.graph.embedding import checkpoint_folder
from ise_graph.graph.graph import Graph
from ise_graph.options.base import takes
from ise_graph.options.jobs import Placing
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.server import Address, LocalServer
from ise_graph.store.access import latest
from ise_graph.store.connection import Connection
from ise_graph.store.loading import Load, drop
from ise_graph.store.records import SIZES
from ise_graph.store.stored import Store, all_corpora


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
    opened = connect_on_first_use(uri, username, password, database)
    _ = store_of(opened).connection
    return opened


def connect_on_first_use(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Database":
    """As ``connect``, so that a first load need not start the local server only to stop it again."""
    if uri is None and not os.environ.get("NEO4J_URI"):
        if username is not None or password is not None:
            raise InputError(f"A login was given, but no server. Set NEO4J_URI, or give {option('uri')}.")
        local = LocalServer()
        # A database that is named may not exist, which only connecting tells.
        return Database(Store(local if database is None else Connection(local.start(), database, local.home)))
    address = Address(
        (os.environ["NEO4J_URI"] if uri is None else uri).strip(),
        username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", "") if password is None else password,
    )
    return Database(Store(Connection(address, database or os.environ.get("NEO4J_DATABASE") or None)))


def store_of(database: "Database") -> Store:
    """For the pipeline, which stands above the store."""
    if not isinstance(database, Database):
        raise InputError(f"db must be what ise.connect returns, not {type(database).__name__}.")
    return database._store


class Database:
    """Get one from ``ise.connect``."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __repr__(self) -> str:
        return f"<Database at {self._store.connection.address.uri}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        if self._store.opened:
            self._store.opened.close()

    @takes(Placing, without=["resume"])
    def load(self, name: str, labeled: LabeledCorpus, **options: Any) -> Graph:
        """Store a corpus and its network, counted as ``build_network`` would.

        With ``compact``, only heavy context edges become relationships. The others are counted again from
        the documents, so exports and vectors are the same.

        With ``replace``, a corpus of this name is deleted once the new one is whole. That is refused if
        relationships of your own are attached to it, unless ``detach`` lets them be deleted too.
        """
        with Load(self._store, name, labeled, Placing(**options), {}).writing():
            return Graph(self._store.connection, name)

    def graph(self, name: str) -> Graph:
        """A corpus that is already stored."""
        return Graph(self._store.connection, latest(self._store.corpus(name)).name)

    def corpora(self) -> pd.DataFrame:
        """Every corpus, whole or not, with its state, sizes and published run."""
        columns = ["name", "state", "kind", *SIZES, "run", "created"]
        rows = [{**vars(record), **record.sizes} for record in all_corpora(self._store.connection)]
        table = pd.DataFrame(rows, columns=columns)
        return table.astype(dict.fromkeys([*SIZES, "run"], "Int64"), errors="ignore")

    def drop(self, name: str, *, detach: bool = False) -> None:
        """Delete a corpus, with its runs and indexes.

        This is refused if relationships of your own are attached to it, unless ``detach`` lets them
        be deleted too. Your own nodes always stay.
        """
        uids = [record.uid for record in all_corpora(self._store.connection) if record.name == name]
        drop(self._store, name, detach)
        for uid in uids:
            shutil.rmtree(checkpoint_folder(uid), ignore_errors=True)

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that only reads. Nodes and relationships come back as dicts of their properties."""
        return self._store.connection.query(cypher, parameters)

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """As ``query``, for Cypher that may change or delete anything in the database."""
        return self._store.connection.write(cypher, parameters)
