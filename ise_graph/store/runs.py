"""A run's snapshot, and the tally of the documents that it saw."""

import numpy as np

from ise_graph.runtime.errors import StateError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.serializing import from_parts, to_parts
from ise_graph.store.chunks import TALLIES, Arrays, delete_arrays, read_arrays, write_arrays
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

KEPT_TALLIES = 100


def write_snapshot(writer: Writer, run: int, embedding: Embedding) -> None:
    header, arrays = to_parts(embedding)
    write_arrays(writer, run, "the snapshot", {"header": np.frombuffer(header, np.uint8), **arrays})


def read_snapshot(stored: StoredCorpus, run: int) -> Embedding:
    with read_arrays(stored, run, f"snapshot of run {run}", "Run `ise embed` again.") as arrays:
        header = arrays["header"].tobytes()
        return Embedding(**from_parts(header, arrays.__getitem__, f"Run {run} of {stored.name!r}"))


def write_tally(writer: Writer, run: int, arrays: Arrays) -> None:
    """In place of any that a cut attempt at this run left."""
    delete_arrays(writer, TALLIES, keep=TALLIES[max(run - KEPT_TALLIES, 0) + 1 : run])
    write_arrays(writer, TALLIES[run], "the tally of the run's documents", arrays, compress=True)


def read_tally(stored: StoredCorpus, run: int) -> Arrays | None:
    try:
        with read_arrays(stored, TALLIES[run], "tally", "") as arrays:
            return dict(arrays)
    except StateError:
        return None
