"""One spelling for each label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.labels import label_key, report_merged, spellings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .limits import MAX_LABEL_LENGTH, MAX_LABELS
from .values import as_text

Labels = tuple[str, ...]
_ENDING = re.compile(r"(?:[.,]000|[.,;])$")


def document_labels(columns: Sequence[Sequence[Any]]) -> list[Labels]:
    """Each document's labels. Several columns are crossed, as in "democrat/2012"."""
    spelled = [_column_labels(_from_one_hot(column)) for column in columns]
    if len(spelled) == 1:
        labels = spelled[0]
    else:
        crossed = zip(*spelled, strict=True)
        labels = [("/".join(part[0] for part in parts),) if all(parts) else () for parts in crossed]
    if several := sum(len(own) > 1 for column in spelled for own in column):
        log.warning(f"{several:,} documents have several labels. Their tokens take the first.")
    require_usable({label for own in labels for label in own}, "label")
    return labels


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


def require_usable(labels: set[str], role: str) -> None:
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


def _from_one_hot(column: Sequence[Any]) -> Sequence[Any]:
    """Lists such as [0, 1, 0] as the places of their ones."""
    cells = [cell for cell in column if cell is not None]
    alike = all(isinstance(cell, list) and len(cell) == len(cells[0]) > 1 for cell in cells)
    if not (cells and alike and all(item in (0, 1) for cell in cells for item in cell)):
        return column
    log.warning("The labels are lists of 0 and 1. Each is read as the places of its ones, counted from 0.")
    return [[place for place, item in enumerate(cell or ()) if item] for cell in column]


def _column_labels(column: Sequence[Any]) -> list[Labels]:
    cells = [list(map(as_text, cell if isinstance(cell, list) else [cell])) for cell in column]
    spelled = spellings(label for cell in cells for label in cell)
    ways = Counter(spelled.values())
    report_merged({old: new for old, new in spelled.items() if new and old != new and ways[new] > 1})
    if slips := sorted(
        label for label in ways if label != (bare := _ENDING.sub("", label)) and bare and bare in ways
    ):
        log.warning(
            f"The labels {listing(slips, 5)} stay apart from those without the ending. Are they slips?"
        )
    return [tuple(dict.fromkeys(filter(None, map(spelled.__getitem__, cell)))) for cell in cells]
