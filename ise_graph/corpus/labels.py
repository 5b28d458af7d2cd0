"""The rule by which labels, and the values that documents are grouped by, are spelled alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from ise_graph.runtime.progress import log

# Three zeros are left alone: "1.000" and "1,000" are a thousand to many who write them.
_WHOLE = re.compile(r"(-?\d+)(?:[.,]00?|\.0{4,})|(0)\.000")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width ASCII


def tidy_label(written: str) -> str:
    """One spelling for "1", "1.0" and " 1 ". "" is no label."""
    if written.isascii() and written.isalnum():
        return written
    label = unicodedata.normalize("NFC", written).replace("\ufeff", "").replace("\u200b", "").strip()
    return whole[1] or whole[2] if (whole := _WHOLE.fullmatch(label)) else label


def label_key(written: str) -> str:
    """Equal for two labels that are the same one, such as "Positive" and " positive"."""
    return tidy_label(written).translate(_NARROW).replace("İ", "i").replace("ı", "i").casefold()


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label as written, the commonest tidy spelling among those that are the same label."""
    written, counts = Counter(labels), Counter[str]()
    for label, count in written.items():
        counts[tidy_label(label)] += count
    best: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        best.setdefault(label_key(label), label)
    return {label: best[label_key(label)] for label in written}


def report_merged(changed: dict[str, str]) -> None:
    """Tell the user which labels took another's spelling."""
    if changed:
        examples = ", ".join(f"{old[:40]!r} as {new[:40]!r}" for old, new in sorted(changed.items())[:5])
        log.warning(f"Labels that differ only in case, spaces or a trailing .0 are merged: {examples}.")
