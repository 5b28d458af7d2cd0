"""A run's whole embedding as bytes, which outlives any change to the nodes and is quick to read."""

import io
import zipfile

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.serializing import DAMAGE, from_parts, to_parts
from ise_graph.store.batches import slices
from ise_graph.store.connection import Connection
from ise_graph.store.writer import Writer

_CHUNK_BYTES = 1 << 19
_CHUNKS_PER_BATCH = 4


def write_snapshot(writer: Writer, run: int, embedding: Embedding) -> None:
    (header, arrays), file = to_parts(embedding), io.BytesIO()
    np.savez(file, header=np.frombuffer(header, np.uint8), **arrays)
    write_chunks(writer, run, file)


def write_chunks(
    writer: Writer, run: int, file: io.BytesIO, description: str = "Writing the snapshot"
) -> None:
    """Store a file's bytes as the chunks of a run, and close it."""
    with file.getbuffer() as content:
        chunks = [bytes(content[part]) for part in slices(len(content), _CHUNK_BYTES)]
    file.close()
    with progress.task(description, total=len(chunks)) as task:
        columns = {"parts": np.arange(len(chunks)), "data": chunks}
        writer.write_rows(
            "runs/write_chunks", columns, size=_CHUNKS_PER_BATCH, parallel=True, task=task, run=run
        )


def read_chunks(connection: Connection, corpus: str, run: int) -> io.BytesIO:
    file, first = io.BytesIO(), 0
    while rows := connection.read(
        "runs/read_chunks", corpus=corpus, run=run, first=first, limit=_CHUNKS_PER_BATCH
    ):
        file.writelines(row["data"] for row in rows)
        first += _CHUNKS_PER_BATCH
    file.seek(0)
    return file


def read_snapshot(connection: Connection, corpus: str, run: int) -> Embedding:
    try:
        with np.load(read_chunks(connection, corpus, run), allow_pickle=False) as arrays:
            parts = from_parts(arrays["header"].tobytes(), arrays.__getitem__, f"Run {run} of {corpus!r}")
            return Embedding(**parts)
    except (zipfile.BadZipFile, *DAMAGE) as error:
        raise StateError(
            f"The snapshot of run {run} of {corpus!r} is damaged: its IseChunk nodes were changed or "
            "deleted. Run `ise embed` again."
        ) from error
