"""The vectors of one run over many words, kept on disk so that each passage is encoded once."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.encoders import Encoder
from ise_graph.induction.passages import Passage, by_text
from ise_graph.runtime.errors import ResourceError
from ise_graph.text.tokens.tokenizer import Tokenizer

_AT_ONCE = 2048  # passages
_LARGEST = np.finfo(np.float16).max


class Encodings:
    """Whenever a passage is encoded, so are its mentions of the ``waiting`` words, at almost no cost."""

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, waiting: Iterable[str] = ()) -> None:
        self.encoder, self.waiting, self._tokenizer = encoder, set(waiting), tokenizer
        # Without a name it is a temporary file, which even a kill does not leave behind.
        self._kept = sqlite3.connect("", check_same_thread=False)
        self._kept.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            "CREATE TABLE vectors (passage BLOB UNIQUE, vector BLOB)"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kept.close()

    def of(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        self.prepare(passages)
        return np.array([np.frombuffer(self._get(p) or b"", np.float16) for p in passages], np.float32)

    def prepare(self, passages: Sequence[Passage]) -> None:
        missing = [passage for passage in passages if self._get(passage) is None]
        groups = list(by_text(missing).items())
        for first in range(0, len(groups), _AT_ONCE):
            batch = [
                passage
                for text, rows in groups[first : first + _AT_ONCE]
                for passage in dict.fromkeys([*(missing[row] for row in rows), *self._others(text)])
            ]
            vectors = self.encoder.encode(batch).clip(-_LARGEST, _LARGEST).astype(np.float16)
            rows = zip(map(_key, batch), map(np.ndarray.tobytes, vectors), strict=True)
            try:
                self._kept.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            except sqlite3.OperationalError as error:
                raise ResourceError(
                    f"The mentions' vectors cannot be kept in a temporary file ({error}). Set TMPDIR to a "
                    "folder with room, or ask for fewer words at once."
                ) from error

    def _others(self, text: str) -> list[Passage]:
        spans = self._tokenizer.spans(text) if self.waiting else []
        return [Passage(text, start, end) for word, start, end in spans if word in self.waiting]

    def _get(self, passage: Passage) -> bytes | None:
        found = self._kept.execute("SELECT vector FROM vectors WHERE passage = ?", [_key(passage)]).fetchone()
        return found and found[0]


def _key(passage: Passage) -> bytes:
    return hashlib.blake2b(f"{passage.start} {passage.end} {passage.text}".encode(), digest_size=16).digest()
