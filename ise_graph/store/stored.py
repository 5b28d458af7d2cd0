"""What is stored under one name, and the ways to read it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.runtime.errors import NotFoundError, listing
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.server import LocalServer
from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection, Rows
from ise_graph.store.model import ABSENT, KEYS, LABELS, Columns, Ids, Key, Node
from ise_graph.store.records import STAGING, CorpusRecord, Run, check_name


class Written(NamedTuple):
    """What a load has just written, with the node ids of the vocabulary's rows, by kind."""

    labeled: LabeledCorpus
    vocabulary: Vocabulary
    ids: dict[str, Ids]


class StoredCorpus:
    """``record`` is read once, so this stands for one version of the corpus; see ``access.consistently``.

    Statements are named as in cypher/, and get ``$corpus``.
    """

    written: Written | None = None  # while the load still holds the lock, so that no one can have edited it

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, name
        self._records: dict[str, CorpusRecord | None] = {}

    def on(self, name: str) -> "StoredCorpus":
        """What is stored now under a name, such as the staging one."""
        return StoredCorpus(self.connection, name)

    def find(self) -> CorpusRecord | None:
        """The corpus as it is now, in any state, unless this release must not touch it."""
        if record := next((CorpusRecord.of(row["corpus"]) for row in self.read("corpus/one")), None):
            record.require_known_format()
        self._records[self.name] = record
        return record

    @property
    def record(self) -> CorpusRecord:
        if record := self._records.get(self.name) or self.find():
            return record
        names = [record.name for record in all_corpora(self.connection)]
        if self.name in names and (record := self.find()):  # a replacement took the name just now
            return record
        names = [each for each in names if not str(each).startswith(STAGING)]
        raise NotFoundError(
            f"There is no corpus {self.name!r}. "
            + (
                f"The corpora are {listing(names)}."
                if names
                else "Load one with `ise run`, or try `ise demo`."
            )
        )

    def runs(self) -> dict[int | None, Run]:
        """By id, oldest first."""
        return {row["run"]["id"]: Run.of(row["run"]) for row in self.read("runs/all")}

    def status(self) -> dict[str, Any]:
        record = self.record
        published = self.runs().get(record.run, Run(0))
        return {
            **{key: getattr(record, key) for key in ("name", "state", "created", "kind")},
            **record.sizes,
            **{k: getattr(record.settings, k) for k in ("preset", "window", "min_count", "min_edge_weight")},
            "compact": bool(record.compact),
            "meanings": record.meanings,
            "run": record.run,
            "vector_size": published.vector_size,
            "fingerprint": published.fingerprint,
        }

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        return self.connection.read(statement, corpus=self.name, **parameters)

    def read_rows(
        self, statement: str, columns: Columns, /, *, size: int = 5_000, **parameters: Any
    ) -> Iterator[Node]:
        """Run a statement on ``size`` rows of ``columns`` at a time, or fewer if the server needs that."""

        def read(rows: slice) -> Rows:
            return self.read(statement, **{key: own[rows] for key, own in columns.items()}, **parameters)

        for rows in read_in_parts(read, slices(len(next(iter(columns.values()))), size)):
            yield from rows

    def node_ids(self, *kinds: str) -> Ids:
        """Of all nodes of these kinds, in ascending order, which is their order on disk."""
        [found] = self.read("corpus/nodes", label="|".join(LABELS[kind][0] for kind in kinds))
        return np.sort(np.array(found["ids"], np.int64))

    def nodes(self, kind: str, names: Sequence[str] = ()) -> pd.DataFrame:
        """The key and the named properties of all nodes of a kind, as Python values, indexed by node id."""
        names, ids = [*KEYS[kind], *names], {"ids": self.node_ids(kind)}
        found = list(self.read_rows("export/properties", ids, size=20_000, keys=names))
        index = np.array([node for part in found for node in part["ids"]], np.int64)
        columns = ([value for part in found for value in part["columns"][at]] for at in range(len(names)))
        return pd.DataFrame(
            {name: pd.Series(own, index, dtype=object) for name, own in zip(names, columns, strict=True)}
        )

    def look_up(self, kind: str, keys: Sequence[Key], names: Sequence[str] = ()) -> list[Node]:
        """For each key, the named properties, and as "node" the node's id. Empty if there is no such node."""
        filling: dict[str, Any] = {
            "label": LABELS[kind][0],
            "key": ", ".join(f"{name}: key[{place}]" for place, name in enumerate(KEYS[kind])),
            "indexed": ", ".join(KEYS[kind]),
        }
        found = {
            tuple(key): dict(zip(("node", *names), values, strict=True))
            for part in self.read_rows("changes/find", {"keys": keys}, names=names, **filling)
            for key, *values in part["rows"]
        }
        return [found.get(tuple(key), {}) for key in keys]

    def named(self, kind: str, wanted: Iterable[str], names: Sequence[str] = ()) -> dict[str, Node]:
        """``look_up`` for a kind whose key is one name: the nodes that exist."""
        keys = [[name] for name in wanted]
        return {key: node for [key], node in zip(keys, self.look_up(kind, keys, names), strict=True) if node}

    def documents(self, ids: Iterable[str] | None = None) -> Iterator[Node]:
        """All properties of those of these documents that exist. By default, of every document."""
        nodes = self.node_ids("documents") if ids is None else ids_of(self.named("documents", ids).values())
        return (row["properties"] for row in self.read_rows("export/documents", {"ids": nodes}, size=500))

    def meaning_words(self) -> dict[str, Node]:
        """The words that have Meaning nodes, with the digests of what those show and the documents quoted."""
        return {row.pop("word"): row for row in self.read("meanings/words")} if self.record.meanings else {}

    def meaning_nodes(self, words: Iterable[str] | None = None, keys: Sequence[str] = ()) -> Rows:
        """By word and number: node (its id), word, number, identities (to counts), and these properties."""
        wanted = list(self.meaning_words() if words is None else words) if self.record.meanings else []
        return [
            {key: row[key] for key in ("node", "word", "number")}
            | {"identities": dict(zip(row["identities"], row["counts"], strict=False))}
            | dict(zip(keys, row["values"], strict=True))
            for row in self.read_rows("meanings/read", {"words": wanted}, size=200, keys=list(keys))
        ]


class Store:
    """A database. ``local`` is the local server, if that is the one in use, and starts when it is needed."""

    def __init__(self, server: Connection | LocalServer) -> None:
        self.opened = server if isinstance(server, Connection) else None
        home = server.local_home if isinstance(server, Connection) else server.home
        self.local = LocalServer(home) if home else None

    @property
    def connection(self) -> Connection:
        if self.opened is None:
            assert self.local
            self.opened = Connection(self.local.start(), None, self.local.home)
        return self.opened

    def is_new(self) -> bool:
        """Whether this is a local server that has never run, and so holds nothing."""
        return self.opened is None and self.local is not None and self.local.is_new()

    def corpus(self, name: str) -> StoredCorpus:
        check_name(name)
        return StoredCorpus(self.connection, name)

    def find(self, name: str) -> CorpusRecord | None:
        """The corpus in any state, without starting a local server that has never run."""
        return None if self.is_new() else StoredCorpus(self.connection, name).find()


def all_corpora(connection: Connection) -> list[CorpusRecord]:
    return [CorpusRecord.of(row["corpus"]) for row in connection.read("corpus/all")]


def ids_of(nodes: Iterable[Node]) -> Ids:
    """Of what ``look_up`` gives."""
    return np.array([node.get("node", ABSENT) for node in nodes], np.int64)
