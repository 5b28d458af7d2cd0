"""Plain text, a document a line."""

from ..decoding import File
from ..spec import ReadSpec
from ..table import Table


def read(file: File, spec: ReadSpec) -> Table:
    """An empty line is an empty document, so that a file of labels stays in step."""
    texts = [line.removesuffix("\n") for line in file.lines()]
    total = len(texts)
    while texts and not texts[-1].strip():
        texts.pop()
    table = Table.of_texts(file.name, texts)
    table.spare_lines = total - len(texts)
    return table
