"""How a list, or one JSON object, holds a table. A layout that pandas writes has the name that it gives."""

from collections.abc import Iterable
from itertools import tee
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

from ..shapes import mean_words, repeats
from ..table import extent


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


def sniff_object(name: str, value: dict[str, Any], wanted: frozenset[str]) -> tuple[tuple[str, ...], str]:
    """The keys that lead to the data, and its layout. ``wanted`` has the names that a text may have."""
    cells, has_text = list(value.values()), bool(wanted & set(map(names.key, value)))
    rows: list[Any] = (
        [value.get("columns"), *value["data"]] if isinstance(value.get("data"), list) else [None]
    )
    if all(isinstance(row, list) for row in rows) and extent(rows[0]):
        return (), "split"
    lists = [
        key for key, cell in value.items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    own_text = any(isinstance(cell, str) and names.key(key) in wanted for key, cell in value.items())
    holding = [key for key in lists if wanted & set(map(names.key, value[key][0]))]
    wrapped = len(cells) == 1 and isinstance(cells[0], dict) and list in map(type, cells[0].values())
    if wrapped or (lists and (not own_text or (holding and "text" not in value))):
        found = holding or [key for key in value if _leads_to_text(value[key], wanted)] or lists or [*value]
        if len(found) > 1:
            raise InputError(f"{name} holds several lists of records: {listing(found)}. Save one to a file.")
        inner = value[found[0]]
        within, layout = sniff_object(name, inner, wanted) if isinstance(inner, dict) else ((), "records")
        return (*found, *within), layout
    if cells and all(isinstance(cell, list) for cell in cells) and "tokens" not in value:
        if has_text and len(set(map(len, cells))) == 1:
            return (), "lists"
        raise InputError(
            f"{name} holds the lists {listing(value)}, which are not columns with a text among them. Name "
            f'the text with {option("text")}, or save it as records: [{{"text": ..., "label": ...}}, '
            "...]."
        )
    if cells and all(isinstance(cell, dict) for cell in cells):
        return (), "columns" if has_text or all(key.isdigit() for cell in cells for key in cell) else "index"
    return (), "record"


def _leads_to_text(cell: Any, wanted: frozenset[str], listed: bool = False) -> bool:
    """Whether a record in a list, however far down, has a field of a wanted name."""
    if isinstance(cell, list):
        return any(_leads_to_text(item, wanted, True) for item in cell[:50])
    fields = cell.items() if isinstance(cell, dict) else ()
    return any((listed and names.key(k) in wanted) or _leads_to_text(v, wanted, listed) for k, v in fields)
