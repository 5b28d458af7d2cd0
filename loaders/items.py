"""Frames, and sequences of texts, token lists, records or rows, from Python or from JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ise_graph.corpus.corpus import Document
from ise_graph.runtime.errors import InputError

from .nesting import is_nested
from .spec import ReadSpec
from .table import Row, Table
from .values import plain, require_shallow


def is_frame(source: Any) -> bool:
    marks = ["columns"] if hasattr(source, "iloc") else ["to_pydict", "collect_schema"]
    return any(hasattr(source, mark) for mark in marks)


def of_frame(frame: Any) -> Table:
    """A pandas, polars or Arrow table, known by its methods so that none has to be imported."""
    columns: Iterable[tuple[Any, Any]]
    if hasattr(frame, "iloc"):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        columns = [*frame.items(), *((name, frame.index.get_level_values(name)) for name in named)]
    elif hasattr(frame, "to_pydict"):
        columns = zip(frame.column_names, map(arrow_values, frame.columns), strict=True)
    else:
        columns = frame.lazy().collect().to_dict(as_series=False).items()
    return of_mapping("the frame", columns, "frame")


def arrow_values(column: Any) -> list[Any]:
    """Arrow holds pandas' periods as ordinals, and its intervals as their two ends."""
    from_pandas = getattr(column.type, "extension_name", "").startswith("pandas.")
    return list(column.type.to_pandas_dtype().__from_arrow__(column)) if from_pandas else column.to_pylist()


def of_mapping(name: str, columns: Iterable[tuple[Any, Any]], format: str) -> Table:
    pairs = list(columns)
    if all(is_sequence(values) for _, values in pairs):
        cells = [(key, list(map(plain, values))) for key, values in pairs]
        if len({len(values) for _, values in cells}) <= 1:
            return replace(Table.of_columns(name, cells), spec=ReadSpec(format))
    raise InputError("A mapping must hold columns of one length, as in {'text': [...], 'label': [...]}.")


def is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def plain_item(item: Any) -> Any:
    if hasattr(item, "_asdict"):
        item = item._asdict()
    elif isinstance(item, Document):
        item = {**item.metadata, "id": item.id, "text": item.text, "label": item.labels}
    return plain(dict(item) if isinstance(item, Mapping) else list(item) if is_sequence(item) else item)


def of_items(name: str, items: Iterable[Any], layout: str | None) -> Table | list[Row]:
    if layout == "records":
        return Table.of_records(name, (_record(name, *pair) for pair in enumerate(items, 1)))
    values = list(items)
    require_shallow(values, name)
    if layout == "rows":
        return values
    for number, value in enumerate(values, 1):
        if is_nested(value):
            raise InputError(
                f"{name}: item {number:,} is neither a text nor a flat list of tokens, as the first one is. "
                "Give items of one kind; tags go in a list of their own."
            )
    return Table(name, {"text": values}, {"text": "text"})


def _record(name: str, number: int, item: Any) -> Mapping[str, Any]:
    if item is not None and not isinstance(item, dict):
        raise InputError(f"{name}: item {number:,} is not a record, as the others are: {str(item)[:60]!r}.")
    return item or {}
