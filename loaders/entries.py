"""Small files with an entry a line: labels, stop words, phrases and rated pairs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ise_graph.corpus import names
from ise_graph.corpus.tokens.languages import LANGUAGES
from ise_graph.options.reading import Words
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

from .decoding import File
from .files import Files
from .formats import delimited
from .gathering import gather, merge
from .sniffing.dialect import find_delimiter
from .sniffing.encoding import sniff_encoding
from .spec import Origin, ReadSpec
from .table import Table


def read_entries(words: Words, purpose: str) -> list[str]:
    """The given words, or those of a file with an entry a line. ``purpose`` names them in an error."""
    if not isinstance(words, str | os.PathLike):
        return list(map(str, words))
    if not Path(words).expanduser().is_file():
        raise InputError(
            f"There is no file {os.fspath(words)!r} for {purpose}. Give one with an entry a line."
        )
    lines = _read_lines(words).columns["text"]
    return [line for line in lines if not line.startswith("# ")]


def read_stop_words(words: Words) -> list[str]:
    if isinstance(words, str) and words.lower() in {*LANGUAGES, *map(str.lower, LANGUAGES.values())}:
        raise InputError(f"For the stop words of {words!r}, use {option('language')} {words}.")
    entries = read_entries(words, "stop words, which are 'auto', 'none' or a file")
    return [word for entry in entries for word in entry.replace(",", " ").split()]


def read_labels(path: Any, encoding: str | None, table: Table) -> list[str]:
    """A label for each of the table's documents."""
    file = _read_lines(path, encoding)
    labels = file.columns["text"]
    if len(labels) == len(table) + 1 and names.key(labels[0]) in frozenset().union(*names.LABEL):
        labels = labels[1:]
    if table.spare_lines:
        # Empty lines at the end are dropped, but with labels of their own they were documents.
        table.columns["text"] += [""] * min(len(labels) - len(table), table.spare_lines)
    if len(labels) != len(table):
        raise InputError(
            f"{file.name} has {len(labels):,} labels, but {table.name} has {len(table):,} documents. "
            "Give one label a line, in the documents' order."
        )
    return labels


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line of a small table, which may be parted by white space."""
    with path.open("rb") as raw:
        file = sniff_encoding(File(str(path), raw, ReadSpec(padded=True, stray_quotes=True)))
        found = find_delimiter(file, expected=True)
        file = file.taken_as(delimiter=found.replace("none", " "), quote="none" if found == "tab" else '"')
        for number, line in enumerate(file.lines(), 1):
            cells = delimited.parse([line.strip()], file.spec).rows[0]
            yield number, [cell.strip().strip('"') for cell in cells]


def _read_lines(path: Any, encoding: str | None = None) -> Table:
    return merge(gather(path, Files(ReadSpec("text", encoding), Origin()), False)[0])
