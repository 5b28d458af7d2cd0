"""Many texts to one array of word numbers, several times faster than calling the tokenizer on each."""

from array import array

import numpy as np
from numpy.typing import NDArray

from ise_graph.tokens.tokenizer import MAX_TOKEN_LENGTH, Tokenizer

_CACHED_CHUNKS = 500_000
_CACHED_LENGTH = 40


class Encoder(dict[str, bytes]):
    """Numbers words as they first appear.

    Most of what stands between two spaces has been seen before, so the encoder is a cache from such
    chunks to their packed numbers, and the loop over a text runs in C.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._plain = tokenizer.language not in ("tr", "az")
        self._packed = bytearray()
        self.index: dict[str, int] = {}

    def __missing__(self, chunk: str) -> bytes:
        if self._plain and chunk.isascii() and chunk.isalnum() and len(chunk) <= MAX_TOKEN_LENGTH:
            words = [] if (word := chunk.lower()) in self._tokenizer.stop_words else [word]
        else:
            words = self._tokenizer(chunk)
        packed = self._pack(words)
        if len(chunk) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = packed
        return packed

    def add(self, text: str) -> int:
        """Append a text's tokens, and return how many there are now in all."""
        if self._tokenizer.phrases:
            self._packed += self._pack(self._tokenizer(text))
        else:
            self._packed += b"".join(map(self.__getitem__, text.split()))
        return len(self._packed) // 4

    def tokens(self) -> NDArray[np.int32]:
        return np.frombuffer(self._packed, np.int32)

    def _pack(self, words: list[str]) -> bytes:
        return array("i", [self.index.setdefault(word, len(self.index)) for word in words]).tobytes()
