"""What the driver's exceptions mean for us and for the user."""

import re
import shutil
import socket
import ssl
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from neo4j.exceptions import (
    DatabaseError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
    TransientError,
)

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, IseError, ResourceError, ServerError
from ise_graph.runtime.machine import DISK_FULL
from ise_graph.server import LocalServer

# The driver lets some socket errors through, and those of packing a lone surrogate or a huge number.
DRIVER_ERRORS = (Neo4jError, DriverError, ConnectionError, TimeoutError, UnicodeEncodeError, OverflowError)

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
    if isinstance(error, OverflowError):
        return InputError(
            "A number cannot be sent to Neo4j, as it has more than 64 bits. Give a smaller one."
        )
    code, message = (error.code, error.message) if isinstance(error, Neo4jError) else ("", str(error))
    broken = is_disconnection(error) or isinstance(error, DatabaseError | TransientError)
    if _TOO_LARGE.search(code):
        return _too_large(code, local_home is not None)
    if DISK_FULL.search(message) or (
        broken and local_home and local_home.exists() and shutil.disk_usage(local_home).free < _NEARLY_FULL
    ):
        restart = _after_full_disk(local_home) or "restart Neo4j if it has stopped"
        return ResourceError(
            f"The disk of {local_home or f'the Neo4j at {uri}'} is full. Free some space, {restart}, "
            "and run the same command again."
        )
    if refusal := _refused_write(code, message, uri):
        return refusal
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
            f"The Neo4j at {uri} is full: {message} Aura Free holds 400,000 relationships. Load with "
            f"{option('compact', True)}, use a larger instance, or unset NEO4J_URI to use the local server."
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
            f"Neo4j at {uri} has no such database: {message.rstrip('.')}. Check NEO4J_DATABASE or "
            f"{option('database')}, or leave both out to use your home database."
        )
    if code.startswith(("Neo.ClientError.Statement", "Neo.ClientError.Procedure", "Neo.ClientError.Schema")):
        return InputError(f"Neo4j refused the statement: {message}")
    if broken:
        restart = _after_full_disk(local_home) or "look at the server's log"
        return ServerError(
            f"Neo4j at {uri} failed: {message.rstrip('.')}. Check that its disk is not full, {restart}, "
            "and run the same command again."
        )
    return ServerError(f"Neo4j at {uri} refused the request: {message}")


def unreachable(error: Exception, uri: str) -> ServerError:
    """Our error for a first connection that failed before Neo4j answered."""
    scheme, causes = uri.partition("://")[0], list(_causes(error))
    plain = scheme.partition("+")[0]
    if untrusted := [cause for cause in causes if isinstance(cause, ssl.SSLCertVerificationError)]:
        return ServerError(
            f"The certificate of Neo4j at {uri} cannot be verified: "
            f"{untrusted[0].verify_message.rstrip('.')}. "
            "Use the host name that it was issued for, and name its authority's file in SSL_CERT_FILE. "
            f"If it is self-signed, {plain}+ssc:// encrypts without verifying."
        )
    if scheme != plain and any(type(cause).__name__ == "BoltSecurityError" for cause in causes):
        return ServerError(
            f"Neo4j at {uri} did not set up an encrypted connection. If it has no TLS, use {plain}://."
        )
    answered = scheme == plain and not any(
        isinstance(cause, socket.gaierror | ConnectionRefusedError) for cause in causes
    )
    return ServerError(
        f"Cannot reach Neo4j at {uri}: {str(error).strip().splitlines()[-1].rstrip('.')}. "
        "Check that it is running and that this is its Bolt address. "
        + (f"If it takes only encrypted connections, as Aura does, use {plain}+s://. " if answered else "")
        + f"Without NEO4J_URI and {option('uri')}, the local server is used."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The driver wraps the reason several times, and gathers those of several addresses in a group."""
    while error:
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(member)
        error = error.__cause__ or error.__context__


def _refused_write(code: str, message: str, uri: str) -> ServerError | None:
    if code.endswith("NotALeader") and uri.startswith("bolt"):
        return ServerError(
            f"Neo4j at {uri} is a follower in a cluster, and takes no writes. "
            f"Use {uri.replace('bolt', 'neo4j', 1)}, which finds the leader."
        )
    if code.endswith("NotALeader") or re.search("towards 'WRITE' server|No write service", message):
        return ServerError(
            f"No server at {uri} takes writes: the database is read-only, or its cluster has no leader. "
            "SHOW DATABASES tells which. Run the same command again once it has a writer."
        )
    if "ReadOnly" in code:
        return ServerError(
            f"The database at {uri} is read-only. Choose another with {option('database')}, or have it made "
            "writable: ALTER DATABASE ... SET ACCESS READ WRITE, or the settings server.databases.read_only "
            "and server.databases.default_to_read_only."
        )
    if code.endswith("Security.Forbidden"):
        return ServerError(
            f"Neo4j at {uri} does not allow this user that: {message.rstrip('.')}. Reading takes the role "
            "`reader`. Loading and embedding make labels and indexes, which takes the role `architect`."
        )
    return None


def _after_full_disk(home: Path | None) -> str | None:
    """A full disk tears the last, unacknowledged log entry, which the local server's next start may drop."""
    if home:
        with suppress(OSError):  # an empty file needs no room on most file systems
            LocalServer(home).folder.disk_was_full.touch()
    return "run `ise server stop`" if home else None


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
