"""The nodes and relationships of a corpus, written by Neo4j's admin importer.

Numbers and names go through its CSV files. Documents, with their lists and typed metadata, follow over Bolt.
"""

import csv
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.machine import MB
from ise_graph.server import LocalServer
from ise_graph.server.admin import run_tool
from ise_graph.server.folder import DATABASE
from ise_graph.server.memory import page_cache_size
from ise_graph.store.content import TARGETS, Content
from ise_graph.store.nodes import LABELS, Ids

_WEIGHTS = {"HAS_IDENTITY": "weight", "OCCURS_IN": "count", "CO_OCCURS": "weight"}
_PLAIN = re.compile(r"\w([\w .,:/@#+'-]*\w)?")
_FOUR_DIGITS = np.array([b"%04d" % number for number in range(10_000)]).view(np.uint32)
_OPTIONS = (
    "--id-type=actual",  # the files give the node ids, so the importer looks nothing up
    "--bad-tolerance=0",
    "--legacy-style-quoting=false",
    "--input-encoding=UTF-8",
)


def import_graph(
    server: LocalServer, content: Content, corpus: Mapping[str, Any], relationships: int
) -> tuple[dict[str, Ids], dict[str, Ids], int]:
    """Build a database in the server's staging folder.

    Returns the node ids and the rows of the nodes that lack properties, by kind, and the context edges.
    ``corpus`` has the first properties of the Corpus node. ``relationships`` is an estimate, for progress.
    """
    home = server.folder.staging
    files = home / "csv"
    files.mkdir()
    ids, bare = _write_nodes(files, content, corpus)
    edges = _write_relationships(files, content, ids, relationships)
    labels = {**{kind: LABELS[kind] for kind in ids}, "corpus": ("IseCorpus", "Corpus")}
    # The importer takes a path as a regular expression, so these are relative. It finds the folder's
    # name by the system's own separator, and on Windows refuses a path that has none.
    arguments = [
        *("import", "full", DATABASE, *_OPTIONS),
        f"--max-off-heap-memory={max(page_cache_size() // MB, 512)}m",
        *(f"--nodes={':'.join(names)}={Path('csv', kind)}" for kind, names in labels.items()),
        *(f"--relationships={type}={Path('csv', type)}" for type in TARGETS),
    ]
    with progress.task("Importing edges"):
        run_tool(server.folder, home, arguments)
    shutil.rmtree(files)
    return ids, bare, edges


def _write_nodes(
    files: Path, content: Content, corpus: Mapping[str, Any]
) -> tuple[dict[str, Ids], dict[str, Ids]]:
    """Returns the node ids, and the rows that the files could not describe, by kind."""
    ids, bare, first = {}, {}, 0
    for kind, count in content.counts.items():
        ids[kind] = np.arange(first, first + count, dtype=np.int64)
        first += count
        columns, bare[kind] = _properties(content, kind)
        _write(files / kind, {":ID": ids[kind], "corpus": [corpus["name"]] * count, **columns})
    typed = {f"{key}:long" if isinstance(value, int) else key: [value] for key, value in corpus.items()}
    _write(files / "corpus", {":ID": [first], **typed})
    return ids, bare


def _properties(content: Content, kind: str) -> tuple[dict[str, Any], Ids]:
    """Typed columns, and the rows with a name that is left out of them, as the importer might alter it."""
    count = content.counts[kind]
    if kind == "documents" or not count:
        return {}, np.arange(count)
    columns, odd = {}, np.zeros(count, bool)
    for key, values in content.columns(kind).items():
        if not isinstance(values[0], str | list):
            columns[f"{key}:long"] = values
            continue
        listed = isinstance(values[0], list)
        cells = [_cell(value if listed else [value]) for value in values]
        columns[f"{key}:string[]" if listed else key] = cells
        odd |= [cell is None for cell in cells]
    return columns, np.flatnonzero(odd)


def _cell(names: list[str]) -> str | None:
    return ";".join(names) if all(map(_PLAIN.fullmatch, names)) else None


def _write_relationships(files: Path, content: Content, ids: Mapping[str, Ids], expected: int) -> int:
    edges, opened = 0, {}
    with ExitStack() as stack, progress.task("Counting edges", total=expected) as task:
        for block in content.edges():
            matrix = block.weights.tocoo()
            columns = {
                ":START_ID": ids["senses"][block.first :][matrix.row],
                ":END_ID": ids[TARGETS[block.type]][matrix.col],
            }
            if block.type in _WEIGHTS:
                columns[f"{_WEIGHTS[block.type]}:long"] = matrix.data.astype(np.int64)
            if block.type not in opened:
                opened[block.type] = stack.enter_context((files / block.type).open("wb"))
                opened[block.type].write(",".join(columns).encode() + b"\n")
            opened[block.type].write(_lines(columns.values()))
            edges += block.counted
            task.advance(matrix.nnz)
    return edges


def _lines(columns: Iterable[Ids]) -> bytes:
    """CSV of numbers that are not negative. Padded with zeros to one width, they need no loop over rows."""
    parts = []
    for numbers in columns:
        width = len(str(numbers.max(initial=0)))
        groups = [_FOUR_DIGITS[numbers // 10**place % 10_000] for place in reversed(range(0, width, 4))]
        digits = np.stack(groups, axis=1).view(np.uint8)[:, -width:]
        parts += [digits, np.full((len(numbers), 1), ord(","), np.uint8)]
    lines = np.hstack(parts)
    lines[:, -1] = ord("\n")
    return lines.tobytes()


def _write(path: Path, columns: Mapping[str, Any]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
