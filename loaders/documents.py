"""A table's cells to the texts, ids, tags and metadata of documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ise_graph.corpus.corpus import content_id
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError

from .labels import Labels
from .limits import MAX_ID_BYTES
from .nesting import is_nested, text_of
from .shapes import is_blank, sample
from .table import Table
from .values import as_label, as_metadata, as_text


def holds_tokens(column: Sequence[Any]) -> bool:
    """Whether the cells are lists of tokens. A list may also hold a text's paragraphs."""
    cells = sample(column)
    items = [as_text(item) for cell in cells if isinstance(cell, list) for item in cell[:50]]
    lists = sum(isinstance(cell, list) for cell in cells)
    flat = lists > len(cells) / 2 and not any(map(is_nested, cells))
    return flat and sum(item.count(" ") for item in items) < 2 * len(items)


def token_text(token: Any) -> str:
    return "_".join(as_text(token).split())


def texts(columns: Sequence[Sequence[Any]], tokens: bool) -> list[str]:
    def text(cell: Any) -> str:
        if not isinstance(cell, list) or is_nested(cell):
            return text_of(cell)
        return " ".join(map(token_text, cell)) if tokens else "\n".join(map(as_text, cell))

    return ["\n".join(filter(None, map(text, cells))) for cells in zip(*columns, strict=True)]


def ids(name: str, given: Sequence[Any] | None, texts: Sequence[str], labels: Sequence[Labels]) -> list[str]:
    """The given ids. A document without one is known by its text and labels, wherever its row is."""
    found, repeats = [], Counter[str]()
    # One gap in a column of whole numbers makes pandas write them all as 1.0, 2.0.
    whole = all(as_label(cell).isdigit() for cell in given or () if not is_blank(cell))
    for row, text in enumerate(texts):
        id = (as_label if whole else as_text)(given[row]).strip() if given else ""
        if not id:
            id = content_id(text, labels[row])
            repeats[id] += 1
            id += f"-{repeats[id]}" if repeats[id] > 1 else ""
        found.append(id)
    advice = (
        f"Name another column with {option('id')}, or use {either('--id none', 'id=False')} to make ids "
        "from the content."
    )
    first: dict[str, int] = {}
    for number, id in enumerate(found, 1):
        if len(id.encode()) > MAX_ID_BYTES:
            raise InputError(
                f"{name}: the id of document {number:,} has over {MAX_ID_BYTES:,} bytes. {advice}"
            )
        if first.setdefault(id, number) != number:
            raise InputError(
                f"{name} has duplicate ids: documents {first[id]:,} and {number:,} are both {id!r}. {advice}"
            )
    return found


def tags(name: str, tokens: Sequence[Any], column: Sequence[Any]) -> list[list[str]]:
    found = []
    for number, (words, cell) in enumerate(zip(tokens, column, strict=True), 1):
        words = words if isinstance(words, list) else as_text(words).split()
        cell = cell if isinstance(cell, list) else as_text(cell).split()
        if len(words) != len(cell):
            raise InputError(
                f"{name}: document {number:,} has {len(words):,} tokens and {len(cell):,} tags. "
                "Give one tag for each token."
            )
        # An empty token leaves nothing in the text, so its tag goes too.
        found.append(
            [as_label(tag) or "_" for word, tag in zip(words, cell, strict=True) if token_text(word)]
        )
    return found


def metadata(table: Table, used: Sequence[str]) -> Iterator[dict[str, Any]]:
    kept = [
        name for name in table.columns if name not in used and (name not in table.passive or name == "file")
    ]
    columns = [(name, as_metadata(table.columns[name], table.typed)) for name in kept]
    for row in range(len(table)):
        yield {name: values[row] for name, values in columns if values[row] is not None}
