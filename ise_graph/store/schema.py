"""Constraints and indexes."""

import time
from collections.abc import Callable
from contextlib import closing

from ise_graph.runtime import progress
from ise_graph.runtime.errors import ServerError
from ise_graph.store.connection import Connection, Rows, Transaction
from ise_graph.store.records import SLOTS
from ise_graph.store.statements import statement_names


def ensure_schema(connection: Connection) -> None:
    """Create what is missing. Each file of cypher/schema/ is named after what it creates."""
    present = {row["name"] for row in connection.execute("database/indexes")}
    missing = [name for name in statement_names("schema") if name not in present]
    for name in missing:
        connection.execute(f"schema/{name}")
    for name in missing:
        _await_index(connection.execute, name)


def require_rights(connection: Connection, uid: str = "trial", slot: str = SLOTS[0]) -> None:
    """Fail now, and not after training, if this user may not make and drop a slot's vector index.

    Only trying tells, as every edition and role allows that. The index is rolled back.
    """

    def rehearse(transaction: Transaction) -> None:
        transaction.run("publish/trial_index", uid=uid, slot=slot)
        transaction.run("publish/drop_index", uid="trial", slot=slot)

    if not connection.local_home:
        connection.transact(rehearse, keep=False)


def await_vector_index(connection: Connection, uid: str, slot: str) -> None:
    with progress.task("Building the vector index"):
        _await_index(connection.execute, f"ise_{uid}_{slot}")
        # Each member of a cluster builds its own, and readers are sent to those that do not lead.
        for connect in connection.followers():
            try:
                with closing(connect()) as follower:
                    _await_index(follower.read, f"ise_{uid}_{slot}")
            except ServerError as error:  # the others answer, and this one catches up by itself
                progress.log.warning(f"One member of the cluster may not have the vector index yet. {error}")


def _await_index(run: Callable[[str], Rows], name: str) -> None:
    pause = 0.01
    while True:
        indexes = {row["name"]: row for row in run("database/indexes")}
        index = indexes.get(name, {"state": "FAILED", "failure": "it was dropped, or has another name"})
        if index["state"] == "ONLINE":
            return
        if index["state"] == "FAILED":
            raise ServerError(
                f"Neo4j could not build the index {name}: {index['failure'].strip().splitlines()[0]}. "
                "Check that its disk is not full, and run the same command again."
            )
        time.sleep(pause)
        pause = min(1.5 * pause, 0.2)
