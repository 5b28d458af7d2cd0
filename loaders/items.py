"""Frames, and sequences of texts, token lists, records or rows, from Python or from JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import tee
from typing import Any

from ise_graph.corpus.corpus import Document
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from .nesting import is_nested
from .sniffing.rows import more_header, names_columns, tabulated
from .sniffing.shapes import mean_words, repeats
from .spec import ReadSpec
from .table import Row, Table
from .values import is_sequence, plain, require_shallow


def of_frame(frame: Any) -> Table | None:
    """A pandas, polars or Arrow table, known by its methods so that none has to be imported."""
    columns: Iterable[tuple[Any, Any]]
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        columns = [*frame.items(), *((name, frame.index.get_level_values(name)) for name in named)]
    elif hasattr(frame, "to_pydict"):
        columns = zip(frame.column_names, map(arrow_values, frame.columns), strict=True)
    elif hasattr(frame, "collect_schema"):
        columns = frame.lazy().collect().to_dict(as_series=False).items()
    else:
        return None
    table = of_mapping("the frame", columns, "frame")
    top = list(zip(*(cells[:200] for cells in table.columns.values()), strict=True))
    if more := more_header(list(table.columns), top):
        log.warning(
            f"The first {more} row(s) of the frame look like more header. If so, pass frame[{more}:]."
        )
    return table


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


def of_list(items: list[Any], given: ReadSpec, texts_only: bool) -> Table:
    """Rows in Python have a header only if it holds a name that we know."""
    values = list(map(_plain_item, items))
    pairs = items and not texts_only and all(type(item) is tuple and len(item) == 2 for item in items)
    layout = "rows" if pairs else sniff_items(values, texts_only)
    content, header = of_items("the list", values, layout), given.header
    if isinstance(content, list) and header is None:
        header = names_columns(content[0], given)
    return tabulated("the list", content, ReadSpec("list", header=header, layout=layout, names=given.names))


def _plain_item(item: Any) -> Any:
    if hasattr(item, "_asdict"):
        item = item._asdict()
    elif isinstance(item, Document):
        item = {**item.metadata, "id": item.id, "text": item.text, "label": item.labels}
    return plain(dict(item) if isinstance(item, Mapping) else list(item) if is_sequence(item) else item)


def sniff_items(items: Iterable[Any], texts_only: bool = False) -> str:
    """Whether these are "records", "rows" such as (text, label), or "texts", which may be lists of tokens."""
    items, firsts, widths = tee(items, 3)
    first = next((item for item in firsts if item is not None), None)
    if isinstance(first, dict):
        return "records"
    if texts_only or not isinstance(first, list):
        return "texts"
    if not all(isinstance(item, list) and len(item) == len(first) > 1 for item in widths):
        return "texts"
    columns = list(zip(*items, strict=True))
    words = [mean_words(column) for column in columns]
    if not all(isinstance(cell, str) for cell in first):
        return "rows" if any(words) else "texts"
    short = any(count < 2 or repeats(column) for count, column in zip(words, columns, strict=True))
    return "rows" if short and max(words) >= (2 if len(columns) == 2 else 3) else "texts"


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
