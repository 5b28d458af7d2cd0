"""What a column's cells stand for, where their own type does not say."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ise_graph.corpus.names import says_date, says_no_date
from ise_graph.runtime.progress import log

from ..documents import metadata_columns
from ..nesting import is_nested
from ..repairs import LIST, RECORDS, as_date, decoded, odd_texts
from ..shapes import is_blank, sample
from ..spec import ReadSpec
from ..table import Table
from ..values import as_label, as_text, number_type

_DAY = 86_400_000


def sniff_types(table: Table) -> ReadSpec:
    lists, dates = [], []
    for name, cells in table.columns.items():
        if _mostly(LIST.fullmatch, cells):
            lists.append(name)
        elif table.spec.format in ("json", "jsonl") and _are_milliseconds(name, cells):
            dates.append(name)
            log.warning(
                f"{table.name}: {name!r} counts milliseconds since 1970, as pandas saves dates. "
                f"It is read as dates, such as {as_date(next(filter(None, cells)))!r}."
            )
    return replace(table.spec, lists=tuple(lists), dates=tuple(dates))


def sniff_roles(table: Table, chosen: Mapping[str, list[str]], verbatim: bool) -> dict[str, Any]:
    """The fields of the spec that depend on which columns were chosen."""
    columns, metadata = table.columns, () if table.typed else metadata_columns(table, chosen)
    mendable = () if verbatim else (name for name in columns if name not in chosen["id"])
    if one_hot := tuple(name for name in chosen["label"] if _is_one_hot(columns[name])):
        log.warning(
            "The labels are lists of 0 and 1. Each is read as the places of its ones, counted from 0."
        )
    return {
        "mended": tuple(name for name in mendable if _is_damaged(columns[name])),
        "records": tuple(name for name in chosen["text"] if _mostly(RECORDS.match, columns[name])),
        "numbers": tuple(name for name in metadata if number_type(columns[name])),
        "one_hot": one_hot,
        "token_lists": bool(chosen["tags"]) or all(_holds_tokens(columns[name]) for name in chosen["text"]),
        "whole_ids": any(_are_padded_numbers(columns[name]) for name in chosen["id"]),
    }


def _mostly(fits: Callable[[str], object], cells: list[Any]) -> bool:
    some = sample(cells)
    return sum(isinstance(cell, str) and bool(fits(cell)) for cell in some) > len(some) / 2


def _are_milliseconds(name: str, cells: list[Any]) -> bool:
    if not all(cell is None or (type(cell) is int and abs(cell) < 10**13) for cell in cells):
        return False
    numbers = list(filter(None, cells))
    if says_no_date(name) or not any(abs(number) > 10**11 for number in numbers):
        return False
    # Midnights are sure, unless they are just round numbers.
    return says_date(name) or (not any(n % _DAY for n in numbers) and any(n % 10**8 for n in numbers))


def _is_damaged(column: list[Any]) -> bool:
    """Mending a part of a text would also change sound Portuguese, so it takes a sure sign of damage."""
    return any(decoded(text, in_parts="â€" in text) != text for text in odd_texts(column))


def _is_one_hot(column: Sequence[Any]) -> bool:
    cells = [cell for cell in column if cell is not None]
    alike = all(isinstance(cell, list) and len(cell) == len(cells[0]) > 1 for cell in cells)
    return bool(cells) and alike and all(item in (0, 1) for cell in cells for item in cell)


def _holds_tokens(column: Sequence[Any]) -> bool:
    """Whether the cells are lists of tokens. A list may also hold a text's paragraphs."""
    cells = sample(column)
    items = [as_text(item) for cell in cells if isinstance(cell, list) for item in cell[:50]]
    lists = sum(isinstance(cell, list) for cell in cells)
    flat = lists > len(cells) / 2 and not any(map(is_nested, cells))
    return flat and sum(item.count(" ") for item in items) < 2 * len(items)


def _are_padded_numbers(column: Sequence[Any]) -> bool:
    """One gap in a column of whole numbers makes pandas write them all as 1.0, 2.0."""
    cells = [as_text(cell).strip() for cell in column if not is_blank(cell)]
    return all(as_label(cell).isdigit() for cell in cells) and not all(map(str.isdigit, cells))
