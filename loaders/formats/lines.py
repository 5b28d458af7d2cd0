"""Plain text, a document a line."""

from ..decoding import Text
from ..table import Table


def read_lines(text: Text) -> Table:
    """An empty line is an empty document, so that a file of labels stays in step."""
    texts = [line.removesuffix("\n") for line in text.lines()]
    total = len(texts)
    while texts and not texts[-1].strip():
        texts.pop()
    table = Table.of_texts(text.name, texts, {"format": "text", "encoding": text.encoding})
    table.spare_lines = total - len(texts)
    return table
