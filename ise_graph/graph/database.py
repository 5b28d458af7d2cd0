"""A Neo4j database, and the corpora in it."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.graph.embedding import checkpoint_folder
from ise_graph.graph.graph import Graph
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.server import Address, LocalServer
from ise_graph.store.access import Store
from ise_graph.store.connection import Connection
from ise_graph.store.records import SIZES, all_corpora
from ise_graph.store.stored import StoredCorpus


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
    store_of(opened).open()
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
            raise InputError(f"A login was given, but no server. Set NEO4J_URI, or give {option('uri')}.")
        local = LocalServer()
        opened = Database(lambda: Connection(local.start(), database, local.home), local)
        if database is not None:  # which may not exist
            store_of(opened).open()
        return opened
    address = Address(
        (os.environ["NEO4J_URI"] if uri is None else uri).strip(),
        username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", "") if password is None else password,
    )
    return Database(partial(Connection, address, database or os.environ.get("NEO4J_DATABASE") or None), None)


def store_of(database: "Database") -> Store:
    """For the pipeline, which stands above the store."""
    if not isinstance(database, Database):
        raise InputError(f"db must be what ise.connect returns, not {type(database).__name__}.")
    return database._store


class Database:
    """Get one from ``ise.connect``."""

    def __init__(self, opener: Callable[[], Connection], local: LocalServer | None) -> None:
        self._store = Store(opener, local)

    def __repr__(self) -> str:
        return f"<Database at {self._store.connection.address.uri}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        self._store.close()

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
    ) -> Graph:
        """Store a corpus and its network, counted as ``build_network`` would.

        With ``compact``, only heavy context edges become relationships. The others are counted again from
        the documents, so exports and vectors are the same.

        With ``replace``, a corpus of this name is deleted once the new one is whole. That is refused if
        relationships of your own are attached to it, unless ``detach`` lets them be deleted too.
        """
        network: dict[str, Any] = {
            "window": window,
            "min_count": min_count,
            "min_edge_weight": min_edge_weight,
        }
        self._store.load(name, labeled, **network, compact=compact, replace=replace, detach=detach)
        return Graph(StoredCorpus(self._store, name))

    def graph(self, name: str) -> Graph:
        """A corpus that is already stored."""
        self._store.require(name)
        return Graph(StoredCorpus(self._store, name))

    def corpora(self) -> pd.DataFrame:
        """Every corpus, whole or not, with its state, sizes and published run."""
        columns = ["name", "state", "kind", *SIZES, "run", "created"]
        table = pd.DataFrame(
            [record.properties for record in all_corpora(self._store.connection)], columns=columns
        )
        return table.astype(dict.fromkeys([*SIZES, "run"], "Int64"), errors="ignore")

    def drop(self, name: str, *, detach: bool = False) -> None:
        """Delete a corpus, with its runs and indexes.

        This is refused if relationships of your own are attached to it, unless ``detach`` lets them
        be deleted too. Your own nodes always stay.
        """
        records = [record for record in all_corpora(self._store.connection) if record["name"] == name]
        self._store.drop(name, detach=detach)
        for record in records:
            shutil.rmtree(checkpoint_folder(record), ignore_errors=True)

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that only reads. Nodes and relationships come back as dicts of their properties."""
        return self._store.connection.query(cypher, parameters)

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """As ``query``, for Cypher that may change or delete anything in the database."""
        return self._store.connection.write(cypher, parameters)
