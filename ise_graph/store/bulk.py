"""Loads and drops that replace the local server's whole database, which is far faster than Bolt.

They apply only when the database holds nothing else, and no other program is using the server.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ise_graph.runtime.errors import BusyError
from ise_graph.runtime.progress import log
from ise_graph.server import LocalServer
from ise_graph.server.admin import replacing
from ise_graph.server.folder import DATABASE
from ise_graph.store.bulk_import import import_bare
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.loading import fill_nodes, new_corpus, swap_pending
from ise_graph.store.lock import locked
from ise_graph.store.nodes import Ids
from ise_graph.store.records import SLOTS, STAGING, all_corpora, find_corpus
from ise_graph.store.schema import ensure_schema
from ise_graph.store.sizing import Estimate
from ise_graph.store.statements import statement, statement_names

_FEWEST_TO_DROP = 300_000  # relationships: Bolt deletes fewer in less time than a restart takes
_CSV_BYTES = 20  # for each relationship


def load(
    server: LocalServer | None,
    connection: Connection,
    name: str,
    content: Content,
    job: Estimate,
    *,
    replace: bool,
    detach: bool,
) -> bool:
    """Load through the admin importer. False, with nothing changed, if Bolt has to do it."""
    if server is None or not _worthwhile(server, connection, job):
        return False
    if not _holds_only(connection, name, detach=detach):
        return False
    with ExitStack() as stack:
        try:
            stack.enter_context(server.reserved())
            old = find_corpus(connection, name)
            whole = old is not None and old["state"] not in ("loading", "dropping")
            if (whole and not replace) or swap_pending(connection, name):
                return False
            # Without a Corpus node, nodes of this name may be ones that the user means to keep.
            expendable = partial(_holds_only, connection, name if old else None, detach=detach)
            with replacing(server, expendable) as staged:
                corpus, ids = _import(server, name, content, job)
                if whole:  # it goes only once its replacement is whole, so that is finished on the side
                    with closing(Connection(staged.start(), None, staged.home)) as aside:
                        _finish(aside, content, corpus, ids)
        except BusyError:
            log.info("The local server is in use, so this load goes through Bolt, which is slower.")
            return False
        if not whole:
            _finish(connection, content, corpus, ids)
    return True


def load_first(
    server: LocalServer, connect: Callable[[], Connection], name: str, content: Content, job: Estimate
) -> bool:
    """Import before the server's first start. False, with nothing changed, if it is too late or too small."""
    with ExitStack() as stack:
        try:
            stack.enter_context(server.reserved())
            if not _suits_importer(server, job):
                return False
            with replacing(server, server.is_new):
                corpus, ids = _import(server, name, content, job)
        except BusyError:
            return False
        _finish(connect(), content, corpus, ids)
    return True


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


def obstacle(server: LocalServer | None, connection: Connection, job: Estimate) -> str | None:
    """The corpus that alone keeps this job from the importer, if there is one."""
    if server is None or not _worthwhile(server, connection, job):
        return None
    names = [record["name"] for record in all_corpora(connection)]
    return names[0] if len(names) == 1 and _holds_only(connection, names[0]) else None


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
    names = [] if name is None else [name, STAGING + name]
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


def _worthwhile(server: LocalServer, connection: Connection, job: Estimate) -> bool:
    return connection.database in (None, DATABASE) and _suits_importer(server, job)


def _suits_importer(server: LocalServer, job: Estimate) -> bool:
    return (
        job.import_seconds < job.load_seconds
        and job.disk + _CSV_BYTES * job.relationships < shutil.disk_usage(server.home).free
    )


def _import(
    server: LocalServer, name: str, content: Content, job: Estimate
) -> tuple[dict[str, Any], dict[str, Ids]]:
    """Returns the properties that the Corpus node is due, and the node ids."""
    corpus = {"name": name, **new_corpus(content), "created": datetime.now(UTC)}
    first = {key: corpus[key] for key in ("name", "format", "uid", "state", "revision")}
    ids, edges = import_bare(server, content, first, job.relationships)
    return {**corpus, "edges": edges}, ids


def _finish(connection: Connection, content: Content, corpus: dict[str, Any], ids: dict[str, Ids]) -> None:
    with locked(connection, corpus["name"]) as writer:
        writer.update(**corpus)
        fill_nodes(writer, content, ids)
        ensure_schema(connection)  # last, as an index is built faster than it is kept up
        writer.update(state="ready")
