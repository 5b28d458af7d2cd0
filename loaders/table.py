"""What every format is read into, and what the user can say about a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ise_graph.runtime.errors import InputError

from .limits import MAX_COLUMN_NAME_LENGTH, MAX_COLUMNS
from .origin import Origin
from .values import clean, require_shallow

_MAX_NESTED_COLUMNS = 100


@dataclass(frozen=True)
class Hints:
    """None is "find out". ``names`` are the columns asked for, which help to recognize a header.

    ``earlier`` is how the corpus that these documents join was read.
    """

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    names: frozenset[str] = frozenset()
    earlier: Origin = field(default_factory=Origin)


@dataclass
class Table:
    """Columns of equal length.

    ``details`` says how the source was read. ``roles`` names the text or tags column where the format
    settles it. ``passive`` columns are used only when asked for. In a table that is not ``typed``,
    numbers are still text. ``spare_lines`` counts the empty lines dropped from the end of plain text.
    ``folders`` has the path, below the source, of each folder that held one of its files.
    """

    name: str
    columns: dict[str, list[Any]]
    details: dict[str, Any]
    roles: dict[str, str] = field(default_factory=dict)
    passive: set[str] = field(default_factory=set)
    typed: bool = True
    headed: bool = True
    spare_lines: int = 0
    folders: set[tuple[str, ...]] = field(default_factory=set)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @classmethod
    def of_texts(cls, name: str, texts: list[Any], details: dict[str, Any]) -> Self:
        return cls(name, {"text": texts}, details, {"text": "text"})

    @classmethod
    def of_columns(cls, name: str, columns: Iterable[tuple[Any, list[Any]]], details: dict[str, Any]) -> Self:
        """Names are made usable and distinct, and an object's fields become columns such as "user.name"."""
        named: dict[str, list[Any]] = {}
        for position, (key, values) in enumerate(_flattened(name, columns), 1):
            base = unique = " ".join(clean(str(key)).split())[:MAX_COLUMN_NAME_LENGTH] or str(position)
            while unique in named:
                unique = f"{base} ({position})" if unique == base else unique + "+"
            named[unique] = values
            require_narrow(name, position)
        return cls(name, named, details)

    @classmethod
    def of_records(cls, name: str, records: Iterable[Mapping[Any, Any]], details: dict[str, Any]) -> Self:
        return cls.of_columns(name, _transposed(name, records).items(), details)


def require_narrow(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than {MAX_COLUMNS:,} columns. Save it with a document a row, and fewer columns."
        )


def _transposed(name: str, records: Iterable[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    columns: dict[Any, list[Any]] = {}
    for row, record in enumerate(records):
        if not record.keys() <= columns.keys():
            columns |= {key: [None] * row for key in record if key not in columns}
            require_narrow(name, len(columns))
        for key, values in columns.items():
            values.append(record.get(key))
    return columns


def _flattened(name: str, columns: Iterable[tuple[Any, list[Any]]]) -> Iterable[tuple[Any, list[Any]]]:
    for key, values in columns:
        kinds = set(map(type, values))
        if kinds & {dict, list}:
            require_shallow(values, f"{name}, column {key!r},")
        if dict in kinds and kinds <= {dict, type(None)}:
            objects = [value or {} for value in values]
            if len(set().union(*objects)) <= _MAX_NESTED_COLUMNS:
                inner = _transposed(name, objects)
                yield from _flattened(name, ((f"{key}.{part}", cells) for part, cells in inner.items()))
                continue
        yield key, values
