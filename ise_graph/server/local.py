"""Starting, finding and stopping the local server."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs
import psutil
from filelock import FileLock, Timeout

from ise_graph.runtime.errors import BusyError, InputError, IseError, ResourceError, ServerError, StateError
from ise_graph.runtime.machine import DISK_FULL, GB
from ise_graph.runtime.progress import log, task
from ise_graph.server import clients, process
from ise_graph.server.folder import DATABASE, HOST, USERNAME, Folder
from ise_graph.server.java import java_command
from ise_graph.server.locks import held
from ise_graph.server.memory import heap_size

_START_SECONDS = 900  # recovery after a crash in a large load takes minutes
_LAUNCHES = 3
_TORN_LOG = "Error reading transaction logs"
_REPAIR = (
    "`ise server start --repair` drops the log from the damage on. After a full disk that loses nothing "
    "that was committed; otherwise it may, so run `ise status NAME --check`."
)


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)


class LocalServer:
    """The server whose data is in ``home`` (default: ``ISE_HOME``). It stays up until it is stopped."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        chosen = home or os.environ.get("ISE_HOME") or platformdirs.user_data_path("ise-graph", False)
        self.home = Path(chosen).expanduser().resolve()
        self.folder = Folder(self.home / "neo4j")

    def start(self, *, repair: bool = False) -> Address:
        """Make sure that the server answers. Commands that call this at once share one server."""
        with self._locked():
            self.folder.release()  # refuses a wrong ISE_NEO4J_VERSION, even if the server is up
            if self.folder.staging.exists():
                self._clear_abandoned_replacement()
            if not self.folder.password_file.exists():
                self.stop()  # the start sets a new password
            if not (process.find(self.folder) and self._ready()):
                self._bring_up(repair)
            clients.announce(self.folder)
            return Address(self._uri(), USERNAME, self.folder.password())

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.folder.path.is_dir():
            return False
        with self._locked():
            was_running = process.stop(self.folder)
            process.clear_staging(self.folder)
            return was_running

    def is_new(self) -> bool:
        """Whether the server has no database yet, and is not making one."""
        with self._locked():
            return not self.folder.has_database() and not process.find(self.folder)

    def status(self) -> dict[str, Any]:
        """The server's state and how to reach it. Starts nothing and writes nothing."""
        running = process.find(self.folder)
        return {
            "state": "stopped" if not running else "running" if self._ready() else "starting",
            "pid": running.pid if running else None,
            "uri": self._uri() if running else None,
            "username": USERNAME,
            "password_file": str(self.folder.password_file),
            "version": self.folder.release().version,
            "home": str(self.home),
            "log": str(self.folder.log),
        }

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep other commands out, to stop the server for a while. BusyError if one is using it."""
        with self._locked():
            running = process.find(self.folder)
            if running and clients.any_other(self.folder, running):
                raise BusyError(
                    "Another program is connected to the local server, which would have to stop for this. "
                    "Let it finish, or cut it off with `ise server stop`."
                )
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise InputError(
                f"Cannot keep the local server's data in {self.home}: {error.strerror}. "
                "Set ISE_HOME to a folder that you can write to."
            ) from error
        with suppress(OSError):  # a folder that was copied or unpacked may have lost its mode
            self.folder.path.chmod(0o700)
        with held(self.folder.path / "lock", "another command that is starting or changing the server"):
            yield

    def _clear_abandoned_replacement(self) -> None:
        """Undo or finish a replacement that a killed command left."""
        with suppress(Timeout), FileLock(self.folder.staging_lock, timeout=0):  # else its command lives
            process.clear_staging(self.folder)

    def _uri(self) -> str:
        return f"bolt://{HOST}:{self.folder.port()}"

    def _ready(self) -> bool:
        # The log tells our server from a stranger that took the port while ours was starting.
        port, log = self.folder.port(), _read(self.folder.log)
        return port is not None and (" Started." in log or not log) and process.answers(port)

    def _bring_up(self, repair: bool) -> None:
        # A server that is there but silent was left starting, or stopping, by another command.
        if running := process.find(self.folder):
            with task("Waiting for Neo4j"):
                if self._wait(running):
                    return
        release = self.folder.release()
        if self.folder.disk_was_full.exists():
            log.warning("The disk ran full, so the last, unfinished entry of Neo4j's log may be dropped.")
            repair = True
        # Damage can read as a length of up to 2 GB, which Neo4j allocates before it sees the log end.
        java = java_command(release, release.main_class, *[f"-Xmx{max(heap_size(), 4 * GB)}"] * repair)
        with task("Starting Neo4j"):
            self._clear_abandoned_replacement()
            for _ in range(_LAUNCHES):
                self.folder.prepare(release, process.free_port(self.folder), repair)
                if self._wait(running := process.launch(self.folder, java)):
                    self.folder.disk_was_full.unlink(missing_ok=True)
                    if repair:  # and now with the usual heap and settings
                        process.end(running)
                        self._bring_up(repair=False)
                    return
                if "already in use" not in _read(self.folder.log):
                    break
        raise self._failure()

    def _wait(self, running: psutil.Process) -> bool:
        """Wait until the server answers (True) or has ended (False)."""
        deadline = time.monotonic() + _START_SECONDS
        while process.alive(running):
            if self._ready():
                self._require_database(running)
                return True
            if time.monotonic() > deadline:
                raise ServerError(
                    f"The local Neo4j (process {running.pid}) does not answer. "
                    f"Run `ise server stop` and try again. Its log is {self.folder.log}."
                )
            time.sleep(0.05)
        return False

    def _require_database(self, running: psutil.Process) -> None:
        """Neo4j answers even if its database did not open. Stop it then, so that the next command retries."""
        log = _read(self.folder.debug_log)
        if not re.search(rf"Failed to start \S*\[{DATABASE}\]", log):
            return
        process.end(running)
        if DISK_FULL.search(log):
            raise self._disk_full()
        if _TORN_LOG in log:
            raise StateError(
                f"The transaction log of the local database in {self.home} is damaged, as a full disk can "
                f"leave it. {_REPAIR}"
            )
        raise StateError(
            f"The local database in {self.home} cannot be opened; {self.folder.debug_log} says why. If it is "
            "damaged, run `ise server restore FILE --replace`, or set ISE_HOME to a new folder."
        )

    def _disk_full(self) -> IseError:
        return ResourceError(f"Neo4j cannot start: the disk of {self.home} is full. Free some space.")

    def _failure(self) -> IseError:
        log = _read(self.folder.log)
        if DISK_FULL.search(log):
            return self._disk_full()
        if "OutOfMemoryError" in log and "Recovery required" in _read(self.folder.debug_log):
            return ResourceError(
                "Neo4j ran out of memory while it recovered from its transaction log. Try a larger "
                f"ISE_NEO4J_HEAP. If that does not help, the log may be damaged. {_REPAIR}"
            )
        if re.search(
            "OutOfMemoryError|Invalid memory configuration|insufficient memory|Could not reserve", log
        ):
            return ResourceError(
                "Neo4j cannot start with the memory that it was given. Set ISE_NEO4J_HEAP and "
                f"ISE_NEO4J_PAGE_CACHE to sizes that this machine has. Its log is {self.folder.log}."
            )
        causes = re.findall(r"^Caused by: (.*)", log, re.MULTILINE) or log.strip().splitlines() or ["killed"]
        return ServerError(f"The local Neo4j did not start: {causes[-1]}. Its log is {self.folder.log}.")


def _read(log: Path) -> str:
    return log.read_text("utf-8", "replace") if log.exists() else ""
