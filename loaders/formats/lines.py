"""Plain text, a document a line."""

from ..decoding import File
from ..table import Table


def read(file: File) -> Table:
    """An empty line is an empty document, so that a file of labels stays in step."""
    texts = [line.removesuffix("\n") for line in file.lines()]
    total = len(texts)
    while texts and not texts[-1].strip():
        texts.pop()
    return Table(file.name, {"text": texts}, {"text": "text"}, spare_lines=total - len(texts))
