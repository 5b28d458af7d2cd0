"""Many texts to one array of word numbers, several times faster than calling the tokenizer on each."""

from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.tokens.markup import Plain
from ise_graph.corpus.tokens.tokenizer import MAX_TOKEN_LENGTH, Tokenizer
from ise_graph.runtime.progress import log
from ise_graph.runtime.spreading import current_cluster, spread

_CACHED_CHUNKS = 500_000
_CACHED_LENGTH = 40
_BATCH_CHARACTERS = 4_000_000


class _Part(NamedTuple):
    words: list[str]
    tokens: NDArray[np.int32]
    lengths: list[int]
    too_long: int


def encode(
    texts: Sequence[str], tokenizer: Tokenizer
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """The words as they first appear, each token's number among them, and where each text starts."""
    index: dict[str, int] = {}
    tokens, lengths, too_long = [np.empty(0, np.int32)], [0], 0
    for part in spread(partial(_encode_part, tokenizer), _batches(texts) if current_cluster() else [texts]):
        tokens.append(
            np.array([index.setdefault(word, len(index)) for word in part.words], np.int32)[part.tokens]
        )
        lengths += part.lengths
        too_long += part.too_long
    if too_long:
        log.warning(f"{too_long:,} token(s) of over {MAX_TOKEN_LENGTH} characters are left out.")
    return list(index), np.concatenate(tokens), np.cumsum(lengths, dtype=np.int64)


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start, size = 0, 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_CHARACTERS or stop == len(texts):
            yield texts[start:stop]
            start, size = stop, 0


def _encode_part(tokenizer: Tokenizer, texts: Sequence[str]) -> _Part:
    encoder, packed, lengths = _Encoder(tokenizer), bytearray(), []
    for text in texts:
        packed += (numbers := encoder.numbers(text))
        lengths.append(len(numbers) // 4)
    return _Part(list(encoder.index), np.frombuffer(packed, np.int32), lengths, encoder.too_long)


class _Encoder(dict[str, bytes]):
    """Numbers words as they first appear.

    Most of what stands between two spaces has been seen before, so the encoder is a cache from such
    chunks to their packed numbers, and the loop over a text runs in C.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._plain = tokenizer.language not in ("tr", "az") and not tokenizer.lemmas
        self.index: dict[str, int] = {}
        self.too_long = 0

    def __missing__(self, chunk: str) -> bytes:
        plain = self._plain and chunk.isascii() and chunk.isalnum()
        packed = self._pack([chunk.lower()] if plain else self._words(chunk))
        if len(chunk) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = packed
        return packed

    def numbers(self, text: str) -> bytes:
        if self._tokenizer.markup or self._tokenizer.drop:
            text = Plain(text, self._tokenizer.markup, self._tokenizer.drop).text
        if self._tokenizer.phrases:
            return self._pack(self._words(text))
        return b"".join(map(self.__getitem__, text.split()))

    def _words(self, text: str) -> list[str]:
        return [span.word for span in self._tokenizer._all_spans(text)]

    def _pack(self, words: list[str]) -> bytes:
        numbers = array("i")
        for word in words:
            if self._tokenizer._keeps(word):
                numbers.append(self.index.setdefault(word, len(self.index)))
            elif len(word) > MAX_TOKEN_LENGTH:
                self.too_long += 1
        return numbers.tobytes()
