"""fastText's format: a document a line, with labels marked `__label__`."""

import re

from ..decoding import File
from ..table import Table

# The tutorial's scripts put " , " after the label.
_LABEL = re.compile(r"(?<!\S)__label__(\S+?)(?:\s*,)?(?:\s+|$)")


def fits(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip()]
    marked = [line for line in lines if _LABEL.search(line)]
    # With a comma and no space after the label, this is a table that keeps the prefix.
    return len(marked) >= max(len(lines) / 2, 1) and not all(
        re.match(r"__label__\S+[,;]\S", m) for m in marked
    )


def read(file: File) -> Table:
    lines = filter(str.strip, file.lines())
    records = ({"text": _LABEL.sub("", line).strip(), "label": _LABEL.findall(line)} for line in lines)
    return Table.of_records(file.name, records, text="text")
