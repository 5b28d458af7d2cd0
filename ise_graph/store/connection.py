"""A connection to one database: transactions that are tried again, and errors that say what to do."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import neo4j
import numpy as np
import pandas as pd
from neo4j.exceptions import ConfigurationError

from ise_graph import __version__
from ise_graph.runtime.errors import InputError, ServerError
from ise_graph.server import Address, LocalServer
from ise_graph.store import failures
from ise_graph.store.read_only import require_read_only
from ise_graph.store.statements import statement
from ise_graph.store.values import to_frame

Rows = list[dict[str, Any]]
T = TypeVar("T")

_BOLT_URI = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?/?(\?.*)?")
_OLDEST = (5, 26)
_RETRY_SECONDS = 10.0
# A cluster takes 20 to 23 s to miss its leader and 3 to 6 s for each election, and a server to start.
_LONG_RETRY_SECONDS = 60.0
_ONLY_READS = (
    "A query only reads, and this one {}. Nothing was changed. "
    "If you mean that, give `ise query` the flag `--write`, or in Python call `write` in place of `query`."
)

# Without a handler, Python prints the driver's account of each lost connection beside ours.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class _Quiet(list[Any]):
    """The driver takes the repr of every parameter for a debug line, even with logging off."""

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


class Transaction:
    """Runs the statements of cypher/ by name. A session gives each a transaction of its own.

    Where Cypher takes no parameter, as for a label, a statement has <name> for the one of that name.
    """

    def __init__(self, runner: neo4j.Transaction | neo4j.Session, dialect: str) -> None:
        self._runner, self._dialect = runner, dialect

    def result(self, name: str, /, **parameters: Any) -> neo4j.Result:
        cypher = re.sub("<([a-z]+)>", lambda match: parameters[match[1]], statement(name))
        return self._runner.run(self._dialect + cypher, _plain(parameters))

    def run(self, name: str, /, **parameters: Any) -> Rows:
        return [dict(row) for row in self.result(name, **parameters)]


class Connection:
    """Any thread may use it. ``bookmarks`` are of writes that its reads must see."""

    def __init__(
        self,
        address: Address,
        database: str | None = None,
        local_home: Path | None = None,
        bookmarks: neo4j.Bookmarks | None = None,
    ) -> None:
        self.address, self.database, self.local_home = address, database, local_home
        self._driver, self._closed = _driver(address), False
        self._routed = address.uri.startswith("neo4j")
        # Bookmarks let a cluster's reads see our writes. The local database may be swapped for another.
        self._bookmarks = None if local_home else neo4j.GraphDatabase.bookmark_manager(bookmarks)
        try:
            self.version, self._dialect = self._greet()
        except BaseException:
            self.close()
            raise

    def opener(self, uri: str | None = None) -> Callable[[], "Connection"]:
        """Opens another connection that sees all that this one has seen, by default at the same address.

        It can be pickled, and the pickle holds the password.
        """
        address = replace(self.address, uri=uri or self.address.uri)
        bookmarks = neo4j.Bookmarks.from_raw_values(
            self._bookmarks.get_bookmarks() if self._bookmarks else ()
        )
        return partial(Connection, address, self.database, self.local_home, bookmarks)

    def followers(self) -> list[Callable[[], "Connection"]]:
        """An opener for each other member of a cluster that our reads may be sent to."""
        members = self.read("database/members", database=self.database) if self._routed else []
        scheme = self.address.uri.partition("://")[0].replace("neo4j", "bolt")
        return [self.opener(f"{scheme}://{member['address']}") for member in members]

    def close(self) -> None:
        self._closed = True
        self._driver.close()

    def read(self, name: str, /, **parameters: Any) -> Rows:
        """Run a statement that changes nothing."""
        return self.retrying(lambda session: Transaction(session, self._dialect).run(name, **parameters))

    def last_commit(self) -> frozenset[str]:
        """Differs after any write to the database, by anyone. Later reads see all that it stands for."""

        def attempt(session: neo4j.Session) -> frozenset[str]:
            session.begin_transaction().commit()
            bookmarks = session.last_bookmarks()
            session.begin_transaction().commit()  # which waits for a commit that is still being applied
            return bookmarks.raw_values

        return self.retrying(attempt)

    def table(self, name: str, /, **parameters: Any) -> pd.DataFrame:
        """The same as ``read``, as a table that has its columns even when it is empty."""
        return self.retrying(lambda own: to_frame(Transaction(own, self._dialect).result(name, **parameters)))

    def execute(self, name: str, /, **parameters: Any) -> Rows:
        """Run a statement that does no harm if it runs twice, on the server that takes writes."""
        return self.retrying(lambda own: Transaction(own, self._dialect).run(name, **parameters), writes=True)

    def transact(
        self,
        work: Callable[[Transaction], T],
        *,
        keep: bool = True,
        metadata: dict[str, Any] | None = None,
        after_disconnection: Callable[[], None] = lambda: None,
    ) -> T:
        """Run ``work`` in one transaction that may write. It may run again, even after it was committed."""

        def attempt(session: neo4j.Session) -> T:
            with closing(session.begin_transaction(metadata)) as transaction:  # which rolls back
                result = work(Transaction(transaction, self._dialect))
                if keep:
                    transaction.commit()
                return result

        return self.retrying(attempt, writes=True, after_disconnection=after_disconnection)

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        """Run the user's statement, unless it does more than read."""
        with self._as_typed(), self._session(writes=False) as session:
            require_read_only(session, cypher, values := _plain(parameters), _ONLY_READS)
            return to_frame(session.run(cypher, values))

    def write(self, cypher: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        """Run any statement. It is never sent twice."""
        with self._as_typed(), self._session(writes=True) as session:
            return to_frame(session.run(cypher, _plain(parameters)))

    @contextmanager
    def _as_typed(self) -> Iterator[None]:
        """Around a statement and parameters that may be anything."""
        try:
            yield
        except InputError:
            raise
        except failures.DRIVER_ERRORS as error:
            raise self._explain(error) from None
        except (TypeError, ValueError) as error:
            raise InputError(f"The query cannot be sent to Neo4j: {error}") from None

    def _session(self, writes: bool) -> neo4j.Session:
        if self._closed:
            raise ServerError("This connection was closed. Call ise.connect() again.")
        return self._driver.session(
            database=self.database,
            default_access_mode=neo4j.WRITE_ACCESS if writes else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
        )

    def retrying(
        self,
        attempt: Callable[[neo4j.Session], T],
        *,
        writes: bool = False,
        after_disconnection: Callable[[], None] = lambda: None,
    ) -> T:
        # The driver's own retries would resend a transaction that is too large, unchanged, for 30 s.
        first, pause = None, 0.02
        while True:
            try:
                with self._session(writes) as session:
                    return attempt(session)
            except failures.DRIVER_ERRORS as error:
                first = first or time.monotonic()
                if not (failures.is_passing(error) and self._worth_waiting(time.monotonic() - first)):
                    raise self._explain(error) from None
                disconnected = failures.is_disconnection(error)
            time.sleep(pause)
            pause = min(2 * pause, 1.0)
            if disconnected:
                after_disconnection()

    def _worth_waiting(self, seconds: float) -> bool:
        if seconds < _RETRY_SECONDS:
            return True
        # Another thread may be swapping the local database for its replacement.
        starting = self.local_home and LocalServer(self.local_home).status()["state"] == "starting"
        return bool(self._routed or starting) and seconds < _LONG_RETRY_SECONDS

    def _explain(self, error: Exception) -> Exception:
        return failures.explain(error, self.address.uri, self.local_home)

    def _greet(self) -> tuple[str, str]:
        """Fail at once, and not after retries, if the address, the login or the database is wrong.

        Returns the server's version, and what goes before our own statements. They are written in Cypher 5,
        which is frozen, so a server that speaks several versions is told to use that one.
        """
        try:
            with self._session(writes=False) as session:
                versions = dict(session.run(statement("database/version")).values())
        except (*failures.DRIVER_ERRORS, ValueError) as error:
            if isinstance(error, neo4j.exceptions.Neo4jError):
                raise self._explain(error) from None
            raise failures.unreachable(error, self.address.uri) from None
        version = versions["Neo4j Kernel"][0]
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST:
            raise ServerError(
                f"The Neo4j at {self.address.uri} is version {version}. ise-graph needs 5.26 or later."
            )
        return version, "CYPHER 5\n" if "5" in versions.get("Cypher", ()) else ""


def _driver(address: Address) -> neo4j.Driver:
    # No message quotes the URI, which may hold a password.
    if "@" in address.uri:
        raise InputError("Leave the login out of the Neo4j URI, and set NEO4J_USERNAME and NEO4J_PASSWORD.")
    if not _BOLT_URI.fullmatch(address.uri):
        raise InputError(
            "The Neo4j URI is not a Bolt address. Write it as bolt://HOST:7687, neo4j://HOST:7687, "
            "or neo4j+s://HOST for an encrypted connection."
        )
    try:
        return neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password) if address.password else None,
            user_agent=f"ise-graph/{__version__}",
            connection_timeout=10,
            liveness_check_timeout=1,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (ConfigurationError, ValueError) as error:
        raise InputError(f"The Neo4j URI cannot be used: {error}") from None


def _plain(parameters: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in parameters.items()}
    return {name: _Quiet(v) if isinstance(v, list) else v for name, v in values.items()}
