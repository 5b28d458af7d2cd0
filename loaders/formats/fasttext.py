"""fastText's format: a document a line, with labels marked `__label__`."""

import re

from ..decoding import Text
from ..table import Table

# The tutorial's scripts put " , " after the label.
_LABEL = re.compile(r"(?<!\S)__label__(\S+?)(?:\s*,)?(?:\s+|$)")


def looks_like_fasttext(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip()]
    marked = [line for line in lines if _LABEL.search(line)]
    # With a comma and no space after the label, this is a table that keeps the prefix.
    return len(marked) >= max(len(lines) / 2, 1) and not all(
        re.match(r"__label__\S+[,;]\S", m) for m in marked
    )


def read_fasttext(text: Text) -> Table:
    texts, labels = [], []
    for line in filter(str.strip, text.lines()):
        labels.append(_LABEL.findall(line))
        texts.append(_LABEL.sub("", line).strip())
    details = {"format": "fasttext", "encoding": text.encoding}
    return Table(text.name, {"text": texts, "label": labels}, details, {"text": "text"})
