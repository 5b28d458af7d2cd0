"""The record of each published training, and the tally of the documents that it saw."""

import io
import json
import platform
from importlib.metadata import version
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph import __version__
from ise_graph.sense.model.embedding import Embedding
from ise_graph.store.connection import Connection
from ise_graph.store.records import CorpusRecord
from ise_graph.store.snapshots import read_chunks, write_chunks
from ise_graph.store.values import to_python
from ise_graph.store.writer import Writer

Arrays = dict[str, NDArray[Any]]

KEPT_TALLIES = 100
_TALLIES = -100  # a run's tally is stored as the chunks of this number, less the run's
_COLUMNS = (
    *("id", "status", "created", "seed", "vector_size", "loss", "train_seconds", "publish_seconds"),
    *("fingerprint", "training", "versions"),
)


def new_run(run: int, embedding: Embedding, neo4j_version: str, publish_seconds: float) -> dict[str, Any]:
    """The properties of a Run node."""
    training = dict(embedding.training)
    versions = {"ise-graph": __version__, "neo4j": neo4j_version, "python": platform.python_version()}
    versions |= {library: version(library) for library in ("numpy", "scipy", "numba")}
    seed = training.get("seed")
    return {
        "id": run,
        "seed": str(seed) if isinstance(seed, int) and seed >= 2**63 else seed,
        "vector_size": embedding.vector_size,
        "loss": (training.get("loss") or [None])[-1],
        "fingerprint": training.get("fingerprint"),
        "train_seconds": training.get("seconds"),
        "publish_seconds": round(publish_seconds, 3),
        "training": json.dumps(training),
        "versions": json.dumps(versions),
    }


def read_runs(connection: Connection, corpus: str) -> list[dict[str, Any]]:
    return [to_python(row["run"]) for row in connection.read("runs/all", corpus=corpus)]


def write_tally(writer: Writer, run: int, arrays: Arrays) -> None:
    """In place of any that a cut attempt at this run left."""
    own = _TALLIES - run
    writer.write("runs/delete_tallies", first=_TALLIES, low=own + 1, high=own + KEPT_TALLIES - 1)
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
    write_chunks(writer, own, file, "Noting the run's documents")


def read_tally(connection: Connection, corpus: str, run: int) -> Arrays | None:
    try:
        with np.load(read_chunks(connection, corpus, _TALLIES - run)) as file:
            return dict(file)
    except (BadZipFile, EOFError, ValueError):
        return None


def runs_table(connection: Connection, record: CorpusRecord) -> pd.DataFrame:
    status = {record["run"]: "published", record["previous_run"]: "previous"}
    rows = [
        {**run, "status": status.get(run["id"], "retired")}
        | {key: json.loads(run.get(key, "{}")) for key in ("training", "versions")}
        for run in read_runs(connection, record["name"])
    ]
    return pd.DataFrame(rows, columns=list(_COLUMNS))
