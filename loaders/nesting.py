"""Text inside a cell: the parts of one message, or a list of messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.progress import log

from .sniffing.shapes import mean_words, sample, word_count
from .table import Table
from .values import as_text

# A list under one of these names is one text. Under a name such as "comments", it is several.
_ONE_TEXT = names.TEXT[0] | {"content", "body", "message", "parts"}
_TEXT = _ONE_TEXT.union(*names.TEXT, {"value"})
_SPEAKER = {"role", "from", "speaker", "author", "user"}
_PROSE_WORDS = 3


def is_nested(cell: Any) -> bool:
    return isinstance(cell, dict) or (isinstance(cell, list) and not {dict, list}.isdisjoint(map(type, cell)))


def text_of(cell: Any) -> str:
    """The words of a cell, without the names and settings of the records around them."""
    if isinstance(cell, dict):
        named = [value for key, value in cell.items() if names.key(key) in _TEXT and value]
        prose = (value for value in cell.values() if is_nested(value) or word_count(value) >= _PROSE_WORDS)
        return "\n".join(filter(None, map(text_of, named or prose)))
    if not isinstance(cell, list):
        return as_text(cell)
    texts = list(filter(None, map(text_of, cell)))
    # A message that was split where its style changes has its own spaces.
    styled = {str, dict} <= set(map(type, cell)) or any(" " in (text[0], text[-1]) for text in texts)
    spoken = any(isinstance(item, dict) and _SPEAKER & item.keys() for item in cell)
    return ("" if styled and not spoken else "\n").join(texts)


def find_nested_text(table: Table) -> str | None:
    """A path such as "messages.text", if the table's text is in its lists of records."""
    nested = [
        name
        for name, cells in table.columns.items()
        if _last(name) not in _ONE_TEXT and _holds_records(cells)
    ]
    words = defaultdict[str, float](float)
    for name in nested:
        cells = sample(table.columns[name])
        records = (record for cell in cells for record in _records(cell)[:50])
        for path, count in (leaf for record in records for leaf in _leaves(name, record)):
            words[path] += count / len(cells) if count >= _PROSE_WORDS or _last(path) in _TEXT else 0
    if not (found := sorted(filter(words.get, words), key=words.__getitem__, reverse=True)):
        return None
    path = next((path for path in found if _last(path) in _TEXT), found[0])
    own = {
        name: mean_words(list(map(text_of, sample(cells))))
        for name, cells in table.columns.items()
        if name not in nested
    }
    named = any(count and names.key(name) in _TEXT for name, count in own.items())
    # The descriptions of a post's awards are named as a text is, but say less than the post.
    enough = max(_PROSE_WORDS * 3, words[path] if _last(path) in _TEXT else 0)
    if not named and max(own.values(), default=0) < enough:
        return path
    if _last(path) in _TEXT:
        log.warning(f"{table.name}: {path!r} is not read as text. To read it, use {option('text')} {path}.")
    return None


def unnest(table: Table, paths: Sequence[str]) -> None:
    """Give a row to each record of a list that a path leads into, and join the parts of texts."""
    while outer := next((name for path in paths for name in _leading_to(table, path)), None):
        records = list(map(_records, table.columns[outer]))
        columns = (
            (name, [item for own in records for item in own])
            if name == outer
            else (name, [cell for cell, own in zip(cells, records, strict=True) for _ in own])
            for name, cells in table.columns.items()
        )
        table.columns = Table.of_columns(table.name, columns).columns
    for name, cells in table.columns.items():
        if _last(name) in _ONE_TEXT and any(map(is_nested, cells)):
            table.columns[name] = list(map(text_of, cells))


def _leading_to(table: Table, path: str) -> list[str]:
    above = [name for name in table.columns if path.casefold().startswith(f"{name.casefold()}.")]
    return [name for name in above if path not in table.columns and _holds_records(table.columns[name])]


def _holds_records(cells: Sequence[Any]) -> bool:
    return any(dict in map(type, _items(cell)) for cell in cells if isinstance(cell, list | dict))


def _items(cell: Any) -> list[Any]:
    """Records may also be filed under their ids."""
    if isinstance(cell, dict):
        return list(cell.values()) if set(map(type, cell.values())) == {dict} else [cell]
    return cell if isinstance(cell, list) else [cell]


def _records(cell: Any) -> list[dict[str, Any]]:
    return [item if isinstance(item, dict) else {"text": item} for item in _items(cell) if item is not None]


def _leaves(path: str, cell: Any) -> Iterator[tuple[str, int]]:
    """Each path below a cell, with its number of words."""
    if isinstance(cell, dict):
        for key, value in cell.items():
            yield from _leaves(f"{path}.{key}", value)
    elif _holds_records([cell]) and _last(path) not in _ONE_TEXT:
        for record in _records(cell[:50]):
            yield from _leaves(path, record)
    else:
        yield path, word_count(text_of(cell))


def _last(path: str) -> str:
    return names.key(path.rpartition(".")[2])
