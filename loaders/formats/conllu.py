"""CoNLL-U: a sentence is a document, and each field a column that holds a list."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import Any

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

from ..decoding import File
from ..table import Table

_FIELDS = ("index", "word", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_OWN = ("sent_id", "sentence")
_WORD_LINE = re.compile(r"1(?:-\d+)?\t[^\t]+\t[^\t]+\t[A-Z_]+\t[^\t]+\t[^\t]+\t(?:\d+|_)(?:\t[^\t]+){3}")
_COMMENT = re.compile(r"#\s*([^=]+?)\s*=\s*(.*)")
_OPENING = re.compile(r"#\s*(new(?:doc|par))(?![^\W_])")
_Sentence = dict[str, Any]


def fits(head: str) -> bool:
    lines = (line for line in head.split("\n") if line.strip() and not line.startswith("#"))
    return bool(_WORD_LINE.fullmatch(next(lines, "")))


def sniff(file: File) -> File:
    """Which comments are said once, where a document opens, of all its sentences."""
    sentences = file.parsed["sentences"] = list(_sentences(file))
    first = [sentence for sentence in sentences if "newdoc" in sentence]
    once = Counter(key for sentence in first for key in sentence)
    anywhere = Counter(key for sentence in sentences for key in sentence)
    # A comment that is as common on later sentences, or rare and below the id, is about its own sentence.
    above = {key for sentence in first for key in takewhile(lambda key: key not in _OWN, sentence)}
    wide = {
        key for key in once if 2 * once[key] > anywhere[key] and (key in above or 2 * once[key] > len(first))
    }
    wide |= {key for key in once if key.startswith("meta::")}
    return file.taken_as(carried=tuple(sorted(wide - {*_OWN, *_FIELDS, "newdoc"})))


def read(file: File) -> Table:
    sentences = file.parsed.pop("sentences", None) or list(_sentences(file))
    for opening, wide in (("newdoc", file.spec.carried), ("newpar", ())):
        carried: _Sentence = {}
        for sentence in sentences:
            if sentence.pop(opening, False):
                carried = {key: sentence[key] for key in sentence if key in wide or key.startswith(opening)}
            sentence.update(carried | sentence)
    table = Table.of_records(file.name, sentences, text="word", tags="upos")
    table.roles |= {"id": "sent_id"} if "sent_id" in table.columns else {}
    table.passive = set(_FIELDS)
    return table


def _sentences(file: File) -> Iterator[_Sentence]:
    words: list[list[str]] = []
    comments: _Sentence = {}
    for number, line in enumerate(chain(file.lines(), [""]), 1):
        if not line.strip():
            if words:
                yield _sentence(words, comments)
                words, comments = [], {}
        elif line.startswith("#"):
            if (comment := _COMMENT.match(line)) and not comment[1].startswith("global."):
                comments["sentence" if comment[1] == "text" else comment[1]] = comment[2].strip()
            if opening := _OPENING.match(line):
                comments[opening[1]] = True
        elif len(fields := line.rstrip("\n").split("\t")) != len(_FIELDS):
            raise InputError(
                f"{file.name}, line {number:,}: there are {len(fields)} fields where CoNLL-U has 10, "
                f"separated by tabs. Mend that line, or use {option('format')} if the file is not CoNLL-U."
            )
        elif fields[0].isdigit():  # "1-2" repeats two words as written, and "1.1" is not in the text
            words.append(list(map(sys.intern, fields)))


def _sentence(words: list[list[str]], comments: _Sentence) -> _Sentence:
    fields = dict(zip(_FIELDS, map(list, zip(*words, strict=True)), strict=True))
    fields["lemma"] = [word[1] if word[2] == "_" else word[2] for word in words]
    return fields | {key: value for key, value in comments.items() if key not in fields}
