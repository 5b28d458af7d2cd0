"""Encoded passages, kept on disk so that no later question or run encodes them again.

A passage is known by a hash alone, so the file holds no text.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from ise_graph.runtime.errors import ResourceError
from ise_graph.runtime.machine import GB, cache_folder

MOST_BYTES = 4 * GB  # beyond this, the oldest passages go


class Cache:
    def __init__(self, database: sqlite3.Connection, encoder: str) -> None:
        self._database, self._salt = database, hashlib.blake2b(encoder.encode()).digest()

    def get(self, passages: Iterable[str]) -> dict[str, bytes]:
        """Those that are kept."""
        query = "SELECT pieces FROM passages WHERE key = ?"
        rows = ((p, self._database.execute(query, [self._key(p)]).fetchone()) for p in set(passages))
        return {passage: row[0] for passage, row in rows if row}

    def put(self, encoded: Mapping[str, bytes]) -> None:
        with self._database as database:
            rows = zip(map(self._key, encoded), encoded.values(), strict=True)
            database.executemany("INSERT OR IGNORE INTO passages VALUES (?, ?)", rows)
            if encoded and database.execute(_USED).fetchone()[0] > MOST_BYTES:
                database.execute(_EVICT)

    def _key(self, passage: str) -> bytes:
        return hashlib.blake2b(passage.encode(), digest_size=16, key=self._salt).digest()


_USED = (
    "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_EVICT = "DELETE FROM passages WHERE rowid <= (SELECT min(rowid) + count(*) / 10 FROM passages)"


@contextmanager
def open_cache(encoder: str) -> Iterator[Cache]:
    path = cache_folder() / "passages" / "encoded.sqlite"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(path, error.strerror) from error
    try:
        # A cluster asks for its next pieces from another thread, though never from two at once.
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as database:
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS passages (key BLOB UNIQUE, pieces BLOB)"
            )
            yield Cache(database, encoder)
    except sqlite3.Error as error:
        raise _unusable(path, error) from error


def _unusable(path: object, reason: object) -> ResourceError:
    return ResourceError(
        f"Encoded passages cannot be kept in {path} ({reason}). Delete that file if it is damaged, or set "
        "ISE_CACHE to a folder that you can write to and that has room."
    )
