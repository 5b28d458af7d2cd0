"""The local server's folder: its settings, its password and its data."""

import hashlib
import re
import secrets
import shutil
import time
from pathlib import Path

from ise_graph.runtime.files import replacing
from ise_graph.runtime.machine import MB
from ise_graph.server.memory import page_cache_size
from ise_graph.server.releases import Release, choose_release

HOST = "127.0.0.1"
USERNAME = "neo4j"
DATABASE = "neo4j"

_SETTINGS = {
    "server.default_listen_address": HOST,
    "server.http.enabled": "false",
    "server.https.enabled": "false",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.checkpoint.interval.time": "2m",  # logs go at a checkpoint; the default 15m lets gigabytes pile up
    "db.tx_log.preallocate": "false",
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # else a stop idles for 10 s
}
_PARTS = ("databases", "transactions")
_HASH_ROUNDS = 1024


class Folder:
    """What Neo4j calls its home directory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = path / "data"
        self.config = path / "conf" / "neo4j.conf"
        self.log = path / "logs" / "console.log"
        self.debug_log = path / "logs" / "debug.log"
        self.password_file = path / "password"
        self.staging = path / "staging" / path.name  # laid out as another server's folder
        self.staging_lock = path / "staging.lock"  # whoever finds it free knows `staging` to be abandoned
        self.disk_was_full = path / "disk-was-full"
        self._incoming = path / "incoming"
        self._line_file = path / "release"

    def release(self) -> Release:
        line = self._line_file.read_text("utf-8").strip() if self._line_file.exists() else None
        return choose_release(self.path, line)

    def password(self) -> str:
        return self.password_file.read_text("utf-8").strip()

    def port(self) -> int | None:
        """The port of the last start."""
        text = self.config.read_text("utf-8") if self.config.exists() else ""
        match = re.search(r"^server\.bolt\.listen_address=.*:(\d+)$", text, re.MULTILINE)
        return int(match[1]) if match else None

    def has_database(self) -> bool:
        return (self.data / "databases" / DATABASE).exists() or self._incoming.exists()

    def commits(self) -> tuple[int, int] | None:
        """A value that changes with every committed write, and not with a stop, which deletes older logs."""
        logs = (self.data / "transactions" / DATABASE).glob("neostore.transaction.db.*")
        numbered = {int(file.suffix[1:]): file for file in logs if file.suffix[1:].isdigit()}
        return (max(numbered), numbered[max(numbered)].stat().st_size) if numbered else None

    def accept_staged(self) -> None:
        """Replace the database with the one in ``staging``, or with an empty one if there is none."""
        _write_private(self._line_file, self.release().line + "\n")
        for part in _PARTS:
            (self.staging / "data" / part / DATABASE).mkdir(parents=True, exist_ok=True)
        (self.staging / "data").rename(self._incoming)  # the one step that decides; `settle` does the rest
        self.settle()

    def settle(self) -> None:
        """Finish a replacement that was decided, and throw away one that was not. The server is stopped."""
        for part in _PARTS:
            new, old = self._incoming / part / DATABASE, self.data / part / DATABASE
            if new.exists():
                _remove(old)
                old.parent.mkdir(parents=True, exist_ok=True)
                new.rename(old)
        _remove(self._incoming)
        _remove(self.staging.parent)

    def prepare(self, release: Release, port: int, repair: bool = False) -> None:
        """Write all that a start needs. Without its settings, Neo4j would open HTTP and report usage.

        With ``repair``, Neo4j cuts its transaction log at the first entry that it cannot read.
        """
        address = f"{HOST}:{port}"
        settings = {
            **_SETTINGS,
            **release.settings,
            "internal.dbms.tx_log.fail_on_corrupted_log_files": str(not repair).lower(),
            "server.bolt.listen_address": address,
            "server.bolt.advertised_address": address,
            "server.memory.pagecache.size": f"{page_cache_size() // MB}m",
        }
        lines = [f"{key}={value}\n" for key, value in settings.items()]
        _write_private(self.config, "".join(["# Written anew at every start.\n", *lines]))
        _write_private(self._line_file, release.line + "\n")
        self.log.parent.mkdir(exist_ok=True)
        if self.debug_log.exists():  # so that it tells of this start alone
            self.debug_log.replace(self.debug_log.with_name("debug.before.log"))
        if not self.password_file.exists():
            self._set_users_aside()
            _write_private(self.password_file, secrets.token_hex(16) + "\n")
        if not (self.data / "databases" / "system").exists():
            _write_private(self.data / "dbms" / "auth.ini", _initial_user(self.password()))

    def _set_users_aside(self) -> None:
        """Neo4j takes an initial password only into a new system database, which holds none of the graph."""
        aside = self.path / f"old-users-{time.time_ns()}"
        for part in _PARTS:
            if (system := self.data / part / "system").exists():
                aside.mkdir(exist_ok=True)
                system.rename(aside / part)


def _write_private(file: Path, text: str) -> None:
    with replacing(file, private=True) as new:
        new.write_text(text, "utf-8")


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _initial_user(password: str) -> str:
    """The line that `neo4j-admin dbms set-initial-password` writes, without the seconds of a Java start."""
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(_HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{_HASH_ROUNDS}:\n"
