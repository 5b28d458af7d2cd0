"""CoNLL-U: a sentence is a document, and each field a column that holds a list."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from ise_graph.runtime.errors import InputError

from .decoding import Text
from .table import Table

_FIELDS = ("index", "word", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_WORD_LINE = re.compile(r"1(?:-\d+)?\t[^\t]+\t[^\t]+\t[A-Z_]+\t[^\t]+\t[^\t]+\t(?:\d+|_)(?:\t[^\t]+){3}")
_COMMENT = re.compile(r"#\s*([^=]+?)\s*=\s*(.*)")


def looks_like_conllu(head: str) -> bool:
    lines = (line for line in head.split("\n") if line.strip() and not line.startswith("#"))
    return bool(_WORD_LINE.fullmatch(next(lines, "")))


def read_conllu(text: Text) -> Table:
    table = Table.of_records(text.name, _sentences(text), {"format": "conllu", "encoding": text.encoding})
    table.roles = {"text": "word", "tags": "upos"}
    table.passive = set(_FIELDS)
    return table


def _sentences(text: Text) -> Iterator[dict[str, Any]]:
    words: list[list[str]] = []
    comments: dict[str, str] = {}
    for number, line in enumerate(text.lines(), 1):
        if not line.strip():
            if words:
                yield _sentence(words, comments)
                words, comments = [], {}
        elif line.startswith("#"):
            if (comment := _COMMENT.match(line)) and not comment[1].startswith(("new", "global.")):
                comments["sentence" if comment[1] == "text" else comment[1]] = comment[2].strip()
        elif len(fields := line.rstrip("\n").split("\t")) != len(_FIELDS):
            raise InputError(
                f"{text.name}, line {number:,}: there are {len(fields)} fields where CoNLL-U has 10, "
                "separated by tabs. Mend that line, or use --format if the file is not CoNLL-U."
            )
        elif fields[0].isdigit():  # "1-2" repeats two words as written, and "1.1" is not in the text
            words.append(list(map(sys.intern, fields)))
    if words:
        yield _sentence(words, comments)


def _sentence(words: list[list[str]], comments: dict[str, str]) -> dict[str, Any]:
    fields = dict(zip(_FIELDS, map(list, zip(*words, strict=True)), strict=True))
    fields["lemma"] = [word[1] if word[2] == "_" else word[2] for word in words]
    return fields | {key: value for key, value in comments.items() if key not in fields}
