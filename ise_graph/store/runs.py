"""A run's snapshot, and the tally of the documents that it saw."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np

from ise_graph.runtime.errors import StateError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.serializing import from_parts, to_parts
from ise_graph.store.chunks import TALLIES, Arrays, amend_arrays, delete_arrays, read_arrays, write_arrays
from ise_graph.store.model import hashed
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

KEPT_TALLIES = 100
_HIDDEN = "ise_hash "


def write_snapshot(writer: Writer, run: int, embedding: Embedding) -> None:
    header, arrays = to_parts(embedding)
    write_arrays(writer, run, "the snapshot", {"header": np.frombuffer(header, np.uint8), **arrays})


def read_snapshot(stored: StoredCorpus, run: int) -> Embedding:
    with _opened(stored, run) as (header, arrays):
        return Embedding(**from_parts(header, arrays.__getitem__, f"Run {run} of {stored.name!r}"))


def hide_names(writer: Writer, run: int, present: Collection[str]) -> None:
    """Spell only these words and identities in a snapshot. The others are hashed until they come back."""
    spelled = {_hidden(name): name for name in present}
    with _opened(writer, run) as (header, arrays):
        old = json.loads(header)
        new = {
            key: [spelled.get(own, own) for own in map(_hidden, old[key])] for key in ("words", "identities")
        }
        if old | new == old:
            return
        # The first header is blanked and not taken out, so that the vectors stay in their chunks.
        kept = {**arrays, "header": np.zeros_like(arrays["header"])}
    amended = json.dumps(old | new).encode().ljust(len(header))
    amend_arrays(writer, run, kept | {"amended": np.frombuffer(amended, np.uint8)})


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


@contextmanager
def _opened(stored: StoredCorpus, run: int) -> Iterator[tuple[bytes, Arrays]]:
    with read_arrays(stored, run, f"snapshot of run {run}", "Run `ise embed` again.") as arrays:
        yield arrays["amended" if "amended" in arrays else "header"].tobytes(), arrays


def _hidden(name: str) -> str:
    return name if name.startswith(_HIDDEN) else _HIDDEN + hashed(name)
