"""What the driver's exceptions mean for us and for the user."""

import re
import shutil
from pathlib import Path

from neo4j.exceptions import (
    DatabaseError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
    TransientError,
)

from ise_graph.runtime.errors import InputError, IseError, ResourceError, ServerError
from ise_graph.server import LocalServer

# The driver lets some socket errors through, and raises UnicodeEncodeError on a lone surrogate.
DRIVER_ERRORS = (Neo4jError, DriverError, ConnectionError, TimeoutError, UnicodeEncodeError)

_TOO_LARGE = re.compile("OutOfMemory|MemoryLimit|TransactionTimedOut")
# Rivals can delete a lock's node as we wait for it, end our silent transaction, or create our schema first.
_PASSING = re.compile("EntityNotFound|Terminated|LockClientStopped|EquivalentSchemaRuleAlreadyExists")
_NEARLY_FULL = 32 << 20


class TooLargeError(ResourceError):
    """A transaction passed the server's limit of memory or time. A smaller one may not."""


def is_disconnection(error: Exception) -> bool:
    return isinstance(error, ServiceUnavailable | SessionExpired | OSError)


def is_passing(error: Exception) -> bool:
    """Whether the same transaction may succeed if it is sent again."""
    if not isinstance(error, Neo4jError):
        return is_disconnection(error)
    passing = error.is_retryable() or _PASSING.search(error.code) is not None
    return passing and not _TOO_LARGE.search(error.code)


def explain(error: Exception, uri: str, local_home: Path | None) -> IseError:
    """Our error for one of DRIVER_ERRORS. ``local_home`` is given if the server is the local one."""
    if isinstance(error, UnicodeEncodeError):
        text = error.object[max(0, error.start - 20) : error.end + 20]
        return InputError(f"Neo4j cannot store {text!a}: it has half of a surrogate pair. Remove that.")
    code, message = (error.code, error.message) if isinstance(error, Neo4jError) else ("", str(error))
    broken = is_disconnection(error) or isinstance(error, DatabaseError | TransientError)
    if _TOO_LARGE.search(code):
        return _too_large(code, local_home is not None)
    if re.search("No space left|not enough space|quota exceeded", message) or (
        broken and local_home and local_home.exists() and shutil.disk_usage(local_home).free < _NEARLY_FULL
    ):
        restart = "run `ise server stop`" if local_home else "restart Neo4j if it has stopped"
        return ResourceError(
            f"The disk of {local_home or f'the Neo4j at {uri}'} is full. Free some space, {restart}, "
            "and run the same command again."
        )
    if is_disconnection(error) and local_home and _died_of_memory(local_home):
        # Not a TooLargeError, which would be tried again in halves on a server that is gone.
        return ResourceError(
            "The local Neo4j ran out of memory, and stopped. Set ISE_NEO4J_HEAP to more, such as 4g, "
            "and run the same command again."
        )
    if is_disconnection(error):
        return ServerError(
            f"The connection to Neo4j at {uri} was lost. Run the same command again"
            + (": that starts the local server if it has stopped." if local_home else " once it is back.")
        )
    if "logical size limit" in message:
        return ResourceError(
            f"The Neo4j at {uri} is full: {message} Aura Free holds 400,000 relationships, fewer than the "
            "demo has. Use a larger instance, or unset NEO4J_URI to use the local server."
        )
    if code.endswith(("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired")):
        advice = (
            "Put the password in the password file that `ise server status` names, or delete that file."
            if local_home
            else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
        return ServerError(f"Neo4j at {uri} refused the login: {message.splitlines()[0]} {advice}")
    if code.endswith("DatabaseNotFound"):
        return ServerError(
            f"Neo4j at {uri} has no such database: {message.rstrip('.')}. "
            "Check NEO4J_DATABASE or --database, or leave both out to use your home database."
        )
    if code.startswith(("Neo.ClientError.Statement", "Neo.ClientError.Procedure", "Neo.ClientError.Schema")):
        return InputError(f"Neo4j refused the statement: {message}")
    if broken:
        restart = "run `ise server stop`" if local_home else "look at the server's log"
        return ServerError(
            f"Neo4j at {uri} failed: {message.rstrip('.')}. Check that its disk is not full, {restart}, "
            "and run the same command again."
        )
    return ServerError(f"Neo4j at {uri} refused the request: {message}")


def _died_of_memory(home: Path) -> bool:
    log = LocalServer(home).folder.log
    return log.exists() and b"Terminating due to java.lang.OutOfMemoryError" in log.read_bytes()


def _too_large(code: str, local: bool) -> TooLargeError:
    if "TimedOut" in code:
        return TooLargeError("A transaction ran longer than Neo4j allows. Raise db.transaction.timeout.")
    return TooLargeError(
        "A transaction does not fit in Neo4j's memory. "
        + (
            "Set ISE_NEO4J_HEAP to more, such as 4g, run `ise server stop`, and try again."
            if local
            else "Raise server.memory.heap.max_size, and db.memory.transaction.max if it is set."
        )
    )
