"""Loads that replace the local server's whole database through Neo4j's admin importer, which is far faster.

They apply only when the database holds nothing else, and no other program is using the server. Numbers and
names go through CSV files. Documents, with their lists and typed metadata, follow over Bolt.
"""

import csv
import operator
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.machine import MB
from ise_graph.server import LocalServer
from ise_graph.server.admin import run_tool
from ise_graph.server.folder import DATABASE
from ise_graph.server.memory import page_cache_size
from ise_graph.store.batches import in_lanes
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.model import LABELS, TARGETS, WEIGHTS, Ids, Node
from ise_graph.store.records import RETIRED, SLOTS, STAGING
from ise_graph.store.schema import ensure_schema
from ise_graph.store.statements import statement_names
from ise_graph.store.stored import Written, all_corpora
from ise_graph.store.writer import Writer

_PLAIN = re.compile(r"\w([\w .,:/@#+'-]*\w)?")
_FOUR_DIGITS = np.array([b"%04d" % number for number in range(10_000)]).view(np.uint32)
_OPTIONS = (
    "--id-type=actual",  # the files give the node ids, so the importer looks nothing up
    "--bad-tolerance=0",
    "--legacy-style-quoting=false",
    "--input-encoding=UTF-8",
)


def holds_only(connection: Connection, name: str | None, *, detach: bool = False) -> bool:
    """Whether the database has no node, relationship, index or constraint but this corpus's and our schema.

    ``detach`` overlooks the user's relationships between the corpus's nodes.
    """
    names = [] if name is None else [name, STAGING + name, RETIRED + name]
    corpora = all_corpora(connection)
    if connection.database not in (None, DATABASE) or any(record.name not in names for record in corpora):
        return False
    ours = {*statement_names("schema"), *(f"ise_{each.uid}_{slot}" for each in corpora for slot in SLOTS)}
    if any(row["name"] not in ours for row in connection.read("database/indexes")):
        return False
    if connection.read("bulk/other_nodes", names=names, pid=os.getpid()):
        return False
    [counts] = connection.read("bulk/relationships")
    return detach or counts["total"] - counts["marked"] == counts["by_source"] == counts["by_target"]


class Import:
    """Builds a database in the server's staging folder. ``fill`` completes it, once a server runs on it."""

    def __init__(self, server: LocalServer, name: str, content: Content, relationships: int) -> None:
        self._content, self._created = content, datetime.now(UTC)
        self._ids: dict[str, Ids] = {}
        self._bare: dict[str, Ids] = {}  # the rows that the files could not describe
        (files := server.folder.staging / "csv").mkdir()
        self._write_nodes(files, name)
        self._write_relationships(files, relationships)
        labels = {**{kind: LABELS[kind] for kind in self._ids}, "corpus": ("IseCorpus", "Corpus")}
        # The importer takes a path as a regular expression, so these are relative. It finds the folder's
        # name by the system's own separator, and on Windows refuses a path that has none.
        arguments = [
            *("import", "full", DATABASE, *_OPTIONS),
            f"--max-off-heap-memory={max(page_cache_size() // MB, 512)}m",
            *(f"--nodes={':'.join(names)}={Path('csv', kind)}" for kind, names in labels.items()),
            *(f"--relationships={type}={Path('csv', type)}" for type in TARGETS),
        ]
        with progress.task("Importing edges"):
            run_tool(server.folder, server.folder.staging, arguments)
        shutil.rmtree(files)

    def fill(self, writer: Writer) -> None:
        content = self._content
        writer.update(**content.corpus(), created=self._created)

        def fill(kind: str) -> None:
            def write(batch: tuple[Ids, list[Node]]) -> None:
                columns = {"ids": self._ids[kind][batch[0]], "properties": batch[1]}
                writer.write_rows("changes/update_nodes", columns, task=task)

            list(in_lanes(write, content.properties(kind, self._bare[kind])))

        with progress.task("Writing nodes", total=sum(map(len, self._bare.values()))) as task:
            for kind in self._bare.keys() - {"documents"}:
                fill(kind)
            # An index is built faster than it is kept up, but on one core, so the documents go meanwhile.
            list(
                in_lanes(
                    operator.call, [partial(ensure_schema, writer.connection), partial(fill, "documents")]
                )
            )
        writer.update(state="ready")
        writer.written = Written(content.labeled, content.vocabulary, self._ids)

    def _write_nodes(self, files: Path, name: str) -> None:
        first, corpus = 0, self._content.corpus()
        for kind, count in self._content.counts.items():
            self._ids[kind] = np.arange(first, first := first + count, dtype=np.int64)
            columns, self._bare[kind] = _properties(self._content, kind)
            _write(files / kind, {":ID": self._ids[kind].tolist(), "corpus": [name] * count, **columns})
        begun = {
            key: [corpus[key.partition(":")[0]]] for key in ("format:long", "uid", "state", "revision:long")
        }
        _write(files / "corpus", {":ID": [first], "name": [name], **begun})

    def _write_relationships(self, files: Path, expected: int) -> None:
        opened = {}
        with ExitStack() as stack, progress.task("Listing edges", total=expected) as task:
            for type, rows, weights in self._content.edges():
                matrix = weights.tocoo()
                columns = {
                    ":START_ID": self._ids["senses"][rows][matrix.row],
                    ":END_ID": self._ids[TARGETS[type]][matrix.col],
                }
                if WEIGHTS[type]:
                    columns[f"{WEIGHTS[type]}:long"] = matrix.data.astype(np.int64)
                if type not in opened:
                    opened[type] = stack.enter_context((files / type).open("wb"))
                    opened[type].write(",".join(columns).encode() + b"\n")
                opened[type].write(_lines(columns.values()))
                task.advance(matrix.nnz)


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
