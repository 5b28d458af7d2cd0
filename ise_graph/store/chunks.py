"""Named arrays as IseChunk nodes, which outlive any change to the other nodes and are quick to read.

Each set has a number: a run's snapshot has the run's, and the others have those that no run has.
"""

import io
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.sense.model.serializing import DAMAGE
from ise_graph.store.batches import slices
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

Arrays = Mapping[str, NDArray[Any]]

PLAN = range(1)
MEANINGS = range(-4, -1)  # -3 and -4 take turns; format 2 noted an unfinished change under -2
TALLIES = range(-100, -(2**62), -1)  # by run
RUNS = range(1, 2**62)

_CHUNK_BYTES = 1 << 19
_CHUNKS_PER_BATCH = 4


def write_arrays(writer: Writer, number: int, what: str, arrays: Arrays, *, compress: bool = False) -> None:
    chunks = _cut(arrays, compress)
    with progress.task(f"Writing {what}", total=len(chunks)) as task:
        columns = {"parts": np.arange(len(chunks)), "data": chunks}
        writer.write_rows(
            "runs/write_chunks", columns, size=_CHUNKS_PER_BATCH, parallel=True, task=task, run=number
        )


def amend_arrays(writer: Writer, number: int, arrays: Arrays) -> None:
    """Write the chunks that differ, in one transaction. So only the last array may grow, and none shrink."""
    pairs = enumerate(zip_longest(_cut(arrays), _chunks(writer, number)))
    changed = {part: new for part, (new, old) in pairs if new != old}
    writer.write("runs/write_chunks", run=number, parts=[*changed], data=[*changed.values()])


@contextmanager
def read_arrays(stored: StoredCorpus, number: int, what: str, way_out: str) -> Iterator[Arrays]:
    """Whatever is wrong with the arrays, also where the block makes sense of them, is a StateError."""
    (file := io.BytesIO()).writelines(_chunks(stored, number))
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as arrays:
            yield arrays
    except (BadZipFile, *DAMAGE) as error:
        raise StateError(
            f"The {what} of {stored.name!r} is damaged: its IseChunk nodes were changed or deleted. {way_out}"
        ) from error


def delete_arrays(writer: Writer, numbers: range, keep: Collection[int | None] = ()) -> None:
    low, high = sorted((numbers[0], numbers[-1]))
    kept = [number for number in keep if number is not None]
    writer.repeat("runs/delete_chunks", limit=2 * _CHUNKS_PER_BATCH, low=low, high=high, keep=kept)


def as_json(header: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(header).encode(), np.uint8)


def _cut(arrays: Arrays, compress: bool = False) -> list[bytes]:
    with io.BytesIO() as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)
        with file.getbuffer() as content:
            return [bytes(content[part]) for part in slices(len(content), _CHUNK_BYTES)]


def _chunks(stored: StoredCorpus, number: int) -> Iterator[bytes]:
    first = 0
    while rows := stored.read("runs/read_chunks", run=number, first=first, limit=_CHUNKS_PER_BATCH):
        yield from (row["data"] for row in rows)
        first += _CHUNKS_PER_BATCH
