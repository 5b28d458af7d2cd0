"""Loads and drops that replace the local server's whole database, which is far faster than Bolt.

They apply only when the database holds nothing else, and no other program is using the server.
"""

import operator
import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ise_graph.runtime import progress
from ise_graph.runtime.errors import BusyError
from ise_graph.server import LocalServer
from ise_graph.server.admin import beside, replacing, take_over
from ise_graph.server.folder import DATABASE
from ise_graph.store.batches import in_lanes
from ise_graph.store.bulk_import import import_graph
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.loading import Load, new_corpus
from ise_graph.store.lock import locked
from ise_graph.store.nodes import Ids
from ise_graph.store.records import RETIRED, SLOTS, STAGING, all_corpora, find_corpus
from ise_graph.store.schema import ensure_schema
from ise_graph.store.sizing import Estimate
from ise_graph.store.statements import statement, statement_names
from ise_graph.store.swapping import swap_pending
from ise_graph.store.writer import Writer

_FEWEST_TO_DROP = 300_000  # relationships: Bolt deletes fewer in less time than a restart takes
_CSV_BYTES = 20  # for each relationship
_PATIENCE_SECONDS = 30  # for readers to leave, once a replacement is ready

_Imported = tuple[dict[str, Any], dict[str, Ids], dict[str, Ids]]  # the Corpus node's due, ids, bare rows


def load(
    server: LocalServer, connect: Callable[[], Connection], name: str, job: Load, *, is_new: bool
) -> bool:
    """Load through the admin importer. False, with nothing changed, if Bolt has to do it."""
    if not _suits_importer(server, job.estimate):
        return False
    if is_new:  # imported before its first start
        return _load_anew(server, connect, name, job, server.is_new)
    connection = connect()
    if connection.database not in (None, DATABASE) or not _holds_only(connection, name, detach=job.detach):
        return False
    old = find_corpus(connection, name)
    if swap_pending(connection, name) or (old and old.readable and not job.replace):
        return False

    def expendable() -> bool:
        # Without a Corpus node, nodes of this name may be ones that the user means to keep.
        now = find_corpus(connection, name)
        same = (now and now["uid"], now and now.readable) == (old and old["uid"], old and old.readable)
        return same and _holds_only(connection, name if old else None, detach=job.detach)

    if old and old.readable:
        return _replace(server, connection, name, job, expendable)
    return _load_anew(server, connect, name, job, expendable)


def drop(server: LocalServer | None, connection: Connection, name: str, *, detach: bool) -> bool:
    """Drop the only corpus by starting an empty database. False, with nothing changed, if Bolt has to."""
    if server is None or connection.database not in (None, DATABASE):
        return False
    if connection.read("bulk/relationships")[0]["total"] < _FEWEST_TO_DROP:
        return False
    try:
        with replacing(server, lambda: _holds_only(connection, name, detach=detach)):
            return True
    except BusyError:
        return False


def is_blank(server: LocalServer) -> bool:
    """Whether replacing the database would lose nothing. Starts the server to look, if it has one."""
    if not server.folder.has_database():
        return True
    with closing(Connection(server.start(), None, server.home)) as connection:
        return _holds_only(connection, None)


def _holds_only(connection: Connection, name: str | None, *, detach: bool = False) -> bool:
    """Whether the database has no node, relationship, index or constraint but this corpus's and our schema.

    ``detach`` overlooks the user's relationships between the corpus's nodes.
    """
    names = [] if name is None else [name, STAGING + name, RETIRED + name]
    corpora = all_corpora(connection)
    if any(record["name"] not in names for record in corpora):
        return False
    ours = {*statement_names("schema"), *(f"ise_{each['uid']}_{slot}" for each in corpora for slot in SLOTS)}
    if any(row["name"] not in ours for row in connection.execute(statement("bulk/indexes"), writes=False)):
        return False
    if connection.read("bulk/other_nodes", names=names, pid=os.getpid()):
        return False
    [counts] = connection.read("bulk/relationships")
    return detach or counts["total"] - counts["marked"] == counts["by_source"] == counts["by_target"]


def _suits_importer(server: LocalServer, job: Estimate) -> bool:
    return (
        job.import_seconds < job.load_seconds
        and job.disk + _CSV_BYTES * job.relationships < shutil.disk_usage(server.home).free
    )


def _load_anew(
    server: LocalServer,
    connect: Callable[[], Connection],
    name: str,
    job: Load,
    expendable: Callable[[], bool],
) -> bool:
    with ExitStack() as writing:
        with ExitStack() as reserving:
            try:
                reserving.enter_context(server.reserved())
                with replacing(server, expendable):
                    imported = _import(server, name, job)
            except BusyError:
                return _give_way()
            writer = writing.enter_context(locked(connect(), name))
            _fill(writer, job.content, imported)
        job.finish(writer, job.content)
    return True


def _replace(
    server: LocalServer, connection: Connection, name: str, job: Load, expendable: Callable[[], bool]
) -> bool:
    """Finish the replacement on a second server, while the first goes on answering."""
    with ExitStack() as stack:
        try:
            staged = stack.enter_context(beside(server))
        except BusyError:
            return _give_way()
        with locked(connection, name):
            imported = _import(server, name, job)
            with (
                closing(Connection(staged.start(), None, staged.home)) as aside,
                locked(aside, name) as writer,
            ):
                _fill(writer, job.content, imported)
                job.finish(writer, job.content)
        staged.stop()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                stack.enter_context(server.reserved())
                break
            except BusyError:
                if time.monotonic() > deadline:
                    return _give_way()
                time.sleep(0.1)
        try:
            take_over(server, expendable)
        except BusyError:
            return _give_way()
    return True


def _give_way() -> bool:
    progress.log.info("The local server is in use, so this load goes through Bolt, which is slower.")
    return False


def _import(server: LocalServer, name: str, job: Load) -> _Imported:
    corpus = {"name": name, **new_corpus(job.content), "created": datetime.now(UTC)}
    first = {key: corpus[key] for key in ("name", "format", "uid", "state", "revision")}
    ids, bare, edges = import_graph(server, job.content, first, job.estimate.relationships)
    return {**corpus, "edges": edges}, ids, bare


def _fill(writer: Writer, content: Content, imported: _Imported) -> None:
    corpus, ids, bare = imported
    writer.update(**corpus)

    def fill(kind: str) -> None:
        def write(batch: tuple[Ids, list[dict[str, Any]]]) -> None:
            columns = {"ids": ids[kind][batch[0]], "properties": batch[1]}
            writer.write_rows("changes/update_nodes", columns, task=task)

        list(in_lanes(write, content.properties(kind, bare[kind])))

    with progress.task("Writing nodes", total=sum(map(len, bare.values()))) as task:
        for kind in bare.keys() - {"documents"}:
            fill(kind)
        # An index is built faster than it is kept up. It is built on one core, so the documents go meanwhile.
        steps = [partial(ensure_schema, writer.connection), partial(fill, "documents")]
        list(in_lanes(operator.call, steps))
    writer.update(state="ready")
