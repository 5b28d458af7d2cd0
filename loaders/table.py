"""What every format is read into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ise_graph.runtime.errors import InputError

from .spec import ReadSpec
from .values import as_text, clean, is_blank, require_shallow

Row = Sequence[Any]
MAX_COLUMNS, MAX_COLUMN_NAME_LENGTH = 5_000, 200
_MAX_NESTED_COLUMNS = 100


@dataclass
class Table:
    """Columns of equal length.

    ``spec`` says how the source was read. ``roles`` names the text or tags column where the format
    settles it. ``passive`` columns are used only when asked for. In a table that is not ``typed``,
    numbers are still text. ``spare_lines`` counts the empty lines dropped from the end of plain text.
    ``folders`` has the path, below the source, of each folder that held one of its files.
    """

    name: str
    columns: dict[str, list[Any]]
    roles: dict[str, str] = field(default_factory=dict)
    passive: set[str] = field(default_factory=set)
    typed: bool = True
    spec: ReadSpec = field(default_factory=ReadSpec)
    spare_lines: int = 0
    folders: set[tuple[str, ...]] = field(default_factory=set)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def headed(self) -> bool:
        return self.spec.header is not False

    @classmethod
    def of_columns(cls, name: str, columns: Iterable[tuple[Any, list[Any]]]) -> Self:
        """Names are made usable and distinct, and an object's fields become columns such as "user.name"."""
        named: dict[str, list[Any]] = {}
        for position, (key, values) in enumerate(_flattened(name, columns), 1):
            base = unique = " ".join(clean(str(key)).split())[:MAX_COLUMN_NAME_LENGTH] or str(position)
            while unique in named:
                unique = f"{base} ({position})" if unique == base else unique + "+"
            named[unique] = values
            require_narrow(name, position)
        return cls(name, named)

    @classmethod
    def of_records(cls, name: str, records: Iterable[Mapping[Any, Any]], **roles: str) -> Self:
        return replace(cls.of_columns(name, _transposed(name, records).items()), roles=roles)

    @classmethod
    def of_rows(cls, name: str, rows: Sequence[Row], spec: ReadSpec) -> Self:
        width, left_out = max(map(extent, rows[spec.rows_above :])), set(spec.rows_left_out)
        body = [row for number, row in numbered(rows, spec.rows_above, width) if number not in left_out]
        header = [""] * spec.row_names + list(map(as_text, body.pop(0))) if spec.header else []
        columns = (
            (header[at] if at < len(header) else "", [row[at] if at < len(row) else None for row in body])
            for at in range(width)
        )
        return cls.of_columns(name, columns)


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    size = len(row)
    while size and is_blank(row[size - 1]):
        size -= 1
    return size


def numbered(rows: Sequence[Row], above: int, width: int) -> list[tuple[int, Row]]:
    """Those that are not empty. In a single column, a quoted empty cell is an empty document."""
    below = enumerate(rows[above:], above + 1)
    return [(number, row) for number, row in below if extent(row) or (width == 1 and row == [""])]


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
            keys, fields = set().union(*objects), [field for own in objects for field in own.values()]
            # Records that are filed under their ids have other keys in each row.
            filed = set(map(type, fields)) == {dict} and len(keys) > max(len(fields) / 2, *map(len, objects))
            if len(keys) <= _MAX_NESTED_COLUMNS and not filed:
                inner = _transposed(name, objects)
                yield from _flattened(name, ((f"{key}.{part}", cells) for part, cells in inner.items()))
                continue
        yield key, values
