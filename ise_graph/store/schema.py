"""Constraints and indexes."""

import time
from contextlib import closing

from ise_graph.runtime import progress
from ise_graph.runtime.errors import ServerError
from ise_graph.store.connection import Connection
from ise_graph.store.records import SLOTS, CorpusRecord
from ise_graph.store.statements import statement, statement_names


def ensure_schema(connection: Connection) -> None:
    """Create what is missing. Each file of cypher/schema/ is named after what it creates."""
    present = {row["name"] for row in connection.execute(statement("database/indexes"))}
    missing = [name for name in statement_names("schema") if name not in present]
    for name in missing:
        connection.execute(statement(f"schema/{name}"))
    for name in missing:
        _await_index(connection, name)


def require_rights(connection: Connection, record: CorpusRecord | None = None) -> None:
    """Fail now, and not after training, if this user may not make and drop the next vector index.

    Only trying tells, as every edition and role allows that. The index is rolled back.
    """
    uid, slot = (record["uid"], record.idle_slot) if record else ("trial", SLOTS[0])
    connection.rehearse(
        _for_slot("publish/trial_index", uid, slot), _for_slot("publish/drop_index", "trial", slot)
    )


def create_vector_index(connection: Connection, uid: str, slot: str, dimensions: int) -> None:
    """Start building a slot's index. The server goes on with it in the background."""
    connection.execute(_for_slot("publish/create_index", uid, slot), dimensions=dimensions)


def await_vector_index(connection: Connection, uid: str, slot: str) -> None:
    with progress.task("Building the vector index"):
        _await_index(connection, f"ise_{uid}_{slot}")
        # Each member of a cluster builds its own, and readers are sent to those that do not lead.
        for connect in connection.followers():
            try:
                with closing(connect()) as follower:
                    _await_index(follower, f"ise_{uid}_{slot}", writes=False)
            except ServerError as error:  # the others answer, and this one catches up by itself
                progress.log.warning(f"One member of the cluster may not have the vector index yet. {error}")


def drop_vector_indexes(connection: Connection, uid: str, slots: tuple[str, ...] = SLOTS) -> None:
    for slot in slots:
        connection.execute(_for_slot("publish/drop_index", uid, slot))


def vector_label(uid: str, slot: str) -> str:
    return f"Ise_{uid}_{slot}"


def labeled_senses(connection: Connection, uid: str, slot: str) -> list[int]:
    """The node ids of the senses that have a slot's ``vector_label``."""
    ids: list[int] = connection.execute(_for_slot("publish/labeled", uid, slot), writes=False)[0]["ids"]
    return ids


def _for_slot(name: str, uid: str, slot: str) -> str:
    return statement(name).replace("<uid>", uid).replace("<slot>", slot)


def _await_index(connection: Connection, name: str, writes: bool = True) -> None:
    pause = 0.01
    while True:
        indexes = {
            row["name"]: row for row in connection.execute(statement("database/indexes"), writes=writes)
        }
        index = indexes.get(name, {"state": "FAILED", "failure": "it was dropped, or has another name"})
        if index["state"] == "ONLINE":
            return
        if index["state"] == "FAILED":
            raise ServerError(
                f"Neo4j could not build the index {name}: {index['failure'].strip().splitlines()[0]}. "
                "Check that its disk is not full, and run the same command again."
            )
        time.sleep(pause)
        pause = min(1.5 * pause, 0.5)
