"""One spelling for each label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.text.corpus import Corpus

from .limits import MAX_LABEL_LENGTH, MAX_LABELS
from .values import as_label

Labels = tuple[str, ...]
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width ASCII


def document_labels(columns: Sequence[Sequence[Any]]) -> list[Labels]:
    """Each document's labels. Several columns are crossed, as in "democrat/2012"."""
    spelled = [_column_labels(column) for column in columns]
    if len(spelled) == 1:
        labels = spelled[0]
    else:
        crossed = zip(*spelled, strict=True)
        labels = [("/".join(part[0] for part in parts),) if all(parts) else () for parts in crossed]
    if several := sum(len(own) > 1 for column in spelled for own in column):
        log.warning(f"{several:,} documents have several labels. Their tokens take the first.")
    require_usable({label for own in labels for label in own}, "label")
    return labels


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, the commonest of those that differ from it only in case."""
    counts = Counter(labels)
    best: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        best.setdefault(_fold(label), label)
    return {label: best[_fold(label)] for label in counts}


def align_labels(corpus: Corpus, known: Iterable[str]) -> Corpus:
    """The corpus with its labels spelled as the ``known`` ones, where they differ only in case."""
    spelled = {_fold(label): label for label in known}
    found = {label for document in corpus.documents for label in document.labels}
    changed = {label: new for label in found if (new := spelled.get(_fold(label), label)) != label}
    if not changed:
        return corpus
    _report(changed)
    documents = [
        replace(d, labels=tuple(changed.get(own, own) for own in d.labels)) for d in corpus.documents
    ]
    return replace(corpus, documents=documents)


def require_usable(labels: set[str], option: str) -> None:
    advice = f"Choose another column with --{option}."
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


def _fold(label: str) -> str:
    return label.translate(_NARROW).replace("İ", "i").replace("ı", "i").casefold()


def _column_labels(column: Sequence[Any]) -> list[Labels]:
    cells = [cell if isinstance(cell, list) else [cell] for cell in column]
    labels = [[label for item in cell if (label := as_label(item))] for cell in cells]
    spelled = spellings(label for own in labels for label in own)
    written = {item for cell in cells for item in cell if isinstance(item, str)}
    padded = {
        item: spelled[as_label(item)]
        for item in written
        if item != item.strip() and as_label(item) in written
    }
    _report(padded | {label: best for label, best in spelled.items() if label != best})
    if slips := sorted(label for label in spelled if label[-1] in ".,;" and label[:-1] in spelled):
        log.warning(
            f"The labels {listing(slips, 5)} stay apart from those without the last mark. Are they slips?"
        )
    return [tuple(dict.fromkeys(spelled[label] for label in own)) for own in labels]


def _report(changed: dict[str, str]) -> None:
    if changed:
        examples = ", ".join(f"{old[:40]!r} as {new[:40]!r}" for old, new in sorted(changed.items())[:5])
        log.warning(f"Labels that differ only in case or outer spaces are merged: {examples}.")
