"""A table's cells to the texts, labels, ids, tags and metadata of documents."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ise_graph.corpus.corpus import Corpus, Document, content_id
from ise_graph.corpus.labels import label_key, report_merged, spellings
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .nesting import is_nested, text_of
from .table import Table
from .values import as_label, as_metadata, as_text

ROLES = ("text", "label", "id", "tags")
Labels = tuple[str, ...]
# Each limit is far above real use, and inside what Neo4j can index.
MAX_LABELS, MAX_LABEL_LENGTH, MAX_ID_BYTES = 20_000, 500, 2_000
_ENDING = re.compile(r"(?:[.,]000|[.,;])$")


def documents_of(table: Table, chosen: Mapping[str, list[str]]) -> list[Document]:
    spec = table.spec
    text, label, id = ([table.columns[name] for name in chosen[role]] for role in ("text", "label", "id"))
    texts = _texts(text, spec.token_lists)
    if (empty := sum(not own.strip() for own in texts)) and spec.format != "list":
        log.warning(f"{empty:,} of {len(texts):,} documents have no text. They keep their place and id.")
    labels = _labels(label) if label else [()] * len(table)
    ids = _ids(table, id[0] if id else [None] * len(table), texts, labels)
    return list(map(Document, ids, texts, labels, _metadata(table, chosen)))


def with_tags(corpus: Corpus, table: Table, text: str, tags: str) -> Corpus:
    """Each given tag goes to as many tokens as its word gives, which may be none."""
    if corpus.tokenizer.phrases or corpus.tokenizer.drop or corpus.tokenizer.markup:
        raise InputError(
            f"A phrase or a pattern would span tokens that each have a tag. Leave out {option('phrases')}, "
            f"{option('drop')} and {option('markup')}, or use {either('--tags none', 'tags=False')}."
        )
    size, kept = cache(lambda token: len(corpus.tokenizer(token))), list[str]()
    for number, cells in enumerate(zip(table.columns[text], table.columns[tags], strict=True), 1):
        words, own = (cell if isinstance(cell, list) else as_text(cell).split() for cell in cells)
        if len(words) != len(own) or is_nested(cells[0]):
            found = "nested text" if is_nested(cells[0]) else f"{len(words):,} tokens"
            raise InputError(
                f"{table.name}: document {number:,} has {found} and {len(own):,} tags. "
                "Give one tag for each token."
            )
        for word, tag in zip(words, own, strict=True):
            kept += [as_label(tag) or "_"] * size(_token_text(word))
    _require_usable(set(kept), "tags")
    rows = {name: row for row, name in enumerate(sorted(set(kept)))}
    return replace(corpus, tags=np.array([rows[tag] for tag in kept], np.int32), tag_names=list(rows))


def align_labels(corpus: Corpus, known: Iterable[str]) -> Corpus:
    """The corpus with its labels spelled as the ``known`` ones, where they differ only in case."""
    spelled = {label_key(label): label for label in known}
    found = {label for document in corpus.documents for label in document.labels}
    changed = {label: new for label in found if (new := spelled.get(label_key(label), label)) != label}
    if not changed:
        return corpus
    report_merged(changed)
    documents = [
        replace(d, labels=tuple(changed.get(own, own) for own in d.labels)) for d in corpus.documents
    ]
    return replace(corpus, documents=documents)


def _token_text(token: Any) -> str:
    return "_".join(as_text(token).split())


def _texts(columns: Sequence[Sequence[Any]], tokens: bool) -> list[str]:
    def text(cell: Any) -> str:
        if not isinstance(cell, list) or is_nested(cell):
            return text_of(cell)
        return " ".join(map(_token_text, cell)) if tokens else "\n".join(map(as_text, cell))

    return ["\n".join(filter(None, map(text, cells))) for cells in zip(*columns, strict=True)]


def _labels(columns: Sequence[Sequence[Any]]) -> list[Labels]:
    """Each document's labels. Several columns are crossed, as in "democrat/2012"."""
    spelled = [_column_labels(column) for column in columns]
    if len(spelled) == 1:
        found = spelled[0]
    else:
        crossed = zip(*spelled, strict=True)
        found = [("/".join(part[0] for part in parts),) if all(parts) else () for parts in crossed]
    if several := sum(len(own) > 1 for column in spelled for own in column):
        log.warning(f"{several:,} documents have several labels. Their tokens take the first.")
    _require_usable({label for own in found for label in own}, "label")
    return found


def _ids(table: Table, given: Sequence[Any], texts: Sequence[str], labels: Sequence[Labels]) -> list[str]:
    """The given ids. A document without one is known by its text and labels, wherever its row is."""
    advice = (
        f"Name another column with {option('id')}, or use {either('--id none', 'id=False')} to make ids "
        "from the content."
    )
    name, first, repeats = table.name, dict[str, int](), Counter[str]()
    for number, (cell, text, own) in enumerate(zip(given, texts, labels, strict=True), 1):
        if not (id := (as_label if table.spec.whole_ids else as_text)(cell).strip()):
            id = content_id(text, own)
            repeats[id] += 1
            id += f"-{repeats[id]}" if repeats[id] > 1 else ""
        if len(id.encode()) > MAX_ID_BYTES:
            raise InputError(
                f"{name}: the id of document {number:,} has over {MAX_ID_BYTES:,} bytes. {advice}"
            )
        if first.setdefault(id, number) != number:
            raise InputError(
                f"{name} has duplicate ids: documents {first[id]:,} and {number:,} are both {id!r}. {advice}"
            )
    return list(first)


def metadata_columns(table: Table, chosen: Mapping[str, list[str]]) -> list[str]:
    """Crossed columns stay as metadata too, so that either can be compared alone."""
    used = {name for role in chosen if role != "label" or len(chosen[role]) == 1 for name in chosen[role]}
    return [name for name in table.columns if name not in used | (table.passive - {"file"})]


def _metadata(table: Table, chosen: Mapping[str, list[str]]) -> Iterator[dict[str, Any]]:
    columns = [
        (name, as_metadata(table.columns[name], table.typed, name in table.spec.numbers))
        for name in metadata_columns(table, chosen)
    ]
    for row in range(len(table)):
        yield {name: values[row] for name, values in columns if values[row] is not None}


def _require_usable(labels: set[str], role: str) -> None:
    advice = f"Choose another column with {option(role)}."
    if len(longest := max(labels, key=len, default="")) > MAX_LABEL_LENGTH:
        raise InputError(
            f"A label has {len(longest):,} characters, and the limit is {MAX_LABEL_LENGTH}. "
            f"{longest[:40]!r}… looks like text. {advice}"
        )
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"There are {len(labels):,} different labels, and the limit is {MAX_LABELS:,}. "
            f"{listing(sorted(labels)[:3])} look like ids. {advice}"
        )


def _column_labels(column: Sequence[Any]) -> list[Labels]:
    cells = [list(map(as_text, cell if isinstance(cell, list) else [cell])) for cell in column]
    spelled = spellings(label for cell in cells for label in cell)
    ways = Counter(spelled.values())
    report_merged({old: new for old, new in spelled.items() if new and old != new and ways[new] > 1})
    if slips := sorted(
        own for own in ways if (bare := _ENDING.sub("", own)) not in (own, "") and bare in ways
    ):
        log.warning(
            f"The labels {listing(slips, 5)} stay apart from those without the ending. Are they slips?"
        )
    return [tuple(dict.fromkeys(filter(None, map(spelled.__getitem__, cell)))) for cell in cells]
