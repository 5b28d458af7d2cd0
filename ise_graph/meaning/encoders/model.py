"""From passages to a small vector for each of their pieces, whichever library runs the layers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.meaning.encoders.spelling import respelled
from ise_graph.meaning.passages import inked

SIZE = 128  # of a vector
_BATCH_PIECES = 512  # so that a batch's states stay in a core's cache

# ``start`` and ``end`` count a passage's characters without its spaces, and so ignore how it was wrapped.
PIECE = np.dtype([("start", "<u2"), ("end", "<u2"), ("scale", "<f2"), ("vector", "i1", SIZE)])


class Model:
    """A subclass sets ``tokenizer`` (of the library tokenizers) and ``adapter``, and gives the states."""

    tokenizer: Any
    adapter: Mapping[str, NDArray[np.float32]]

    def states(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """Passages x pieces x width, for passages of one length."""
        raise NotImplementedError

    def encode(self, passages: Sequence[str]) -> list[bytes]:
        """Nothing is padded, so a vector does not depend on what else is encoded."""
        passages = [respelled(passage, self.tokenizer) for passage in passages]
        encodings, done = [self.tokenizer.encode(passage) for passage in passages], [b""] * len(passages)
        weight, bias = self._projection
        for rows in _batches([len(encoding) for encoding in encodings]):
            ids = np.array([encodings[row].ids for row in rows])
            vectors = self.states(ids) @ weight + bias
            pieces = np.empty(ids.shape, PIECE)
            pieces["scale"] = scales = np.abs(vectors).max(axis=2).clip(1e-4, 6e4)
            pieces["vector"] = np.rint(vectors * (127 / scales[..., None]))
            for row, own, known in zip(rows, pieces, ids != self._unknown, strict=True):
                own["start"], own["end"] = inked(passages[row])[encodings[row].offsets,].T
                done[row] = own[known & (own["end"] > own["start"])].tobytes()
        return done

    @cached_property
    def _unknown(self) -> int:
        """The piece for what the model has no letters for. All such words would look alike."""
        return next((n for n in map(self.tokenizer.token_to_id, ("[UNK]", "<unk>")) if n is not None), -1)

    @cached_property
    def _projection(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        if self.adapter:
            return self.adapter["projection.weight"].T.copy(), self.adapter["projection.bias"]
        # All states of an untaught model share a direction and a few huge dimensions, whatever it reads.
        random = np.random.default_rng(0)
        states = self.states(random.integers(self.tokenizer.get_vocab_size(), size=(32, 32))).reshape(
            32 * 32, -1
        )
        weight = np.linalg.qr(random.normal(size=(max(states.shape[1], SIZE), SIZE)))[0][: states.shape[1]]
        spreads = states.std(axis=0)  # some models also have dead dimensions, which must not be blown up
        weight = (weight / spreads.clip(np.median(spreads))[:, None]).astype(np.float32)
        return weight, -states.mean(axis=0) @ weight


def read_adapter(file: Path | None) -> dict[str, NDArray[np.float32]]:
    from safetensors.numpy import load_file

    return {name: tensor.astype(np.float32) for name, tensor in load_file(file).items()} if file else {}


def adapted(name: str, tensor: NDArray[np.float32], adapter: Mapping[str, Any]) -> NDArray[np.float32]:
    """A base model's tensor as our weights have it: changed by a product of low rank, replaced, or left."""
    if f"{(part := name.removesuffix('.weight'))}.up" in adapter:
        return tensor + adapter[f"{part}.up"] @ adapter[f"{part}.down"]
    return adapter.get(name, tensor)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    by_length.pop(0, None)
    for length, rows in by_length.items():
        size = _BATCH_PIECES // length + 1
        yield from (rows[first : first + size] for first in range(0, len(rows), size))
