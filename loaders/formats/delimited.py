"""CSV, TSV and their kin."""

import csv
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from ..decoding import File
from ..spec import ReadSpec
from ..table import Row

# No decoded text holds a lone surrogate, so it parts nothing.
DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "none": "\ud800"}


class Parsed(NamedTuple):
    """``starts`` has the line of each row, and then the next. A ``broken`` one has a bad quote there."""

    rows: list[Row]
    starts: list[int]
    broken: bool


def read(file: File) -> list[Row]:
    return parse_file(file).rows


def mark(spec: ReadSpec) -> str:
    return DELIMITERS.get(str(spec.delimiter), str(spec.delimiter))


def parse_file(file: File) -> Parsed:
    if (spec := file.spec) not in file.parsed:
        # Where quotes are not checked, a last line end shows up in a cell that was never closed.
        file.parsed[spec] = rows, _, _ = parse(chain(file.lines(), ["\n"] * spec.stray_quotes), spec)
        if spec.wrapping:
            rows[:] = [[] if mark(spec).join(row).strip() in spec.wrapping else row for row in rows]
    return file.parsed[spec]


def parse(lines: Iterable[str], spec: ReadSpec) -> Parsed:
    reader = csv.reader(
        lines,
        delimiter=mark(spec),
        quotechar=None if spec.quote == "none" else spec.quote,
        quoting=csv.QUOTE_NONE if spec.quote == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if spec.backslash else None,
        skipinitialspace=spec.padded,
        strict=not spec.stray_quotes,
    )
    rows, starts, limit = list[Row](), [1], csv.field_size_limit(2**31 - 1)
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        return Parsed(rows, starts, True)
    finally:
        csv.field_size_limit(limit)
    return Parsed(rows, starts, False)
