"""A file's format. Its content decides, before its name."""

import re
from dataclasses import replace

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from ..decoding import File
from ..formats import chat, conllu, fasttext, json_records, subtitles
from ..sources import SUFFIXES, peek, suffix
from ..spec import ReadSpec
from .dialect import find_delimiter, sniff_dialect
from .encoding import sniff_encoding

_HEAD = 2**16
_BINARY = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_FOREIGN = {
    b"%PDF-": "a PDF. Extract its text first",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pipe it in: zstd -dc FILE | ise inspect -",
    b"7z\xbc\xaf": "a 7z archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
    b"SQLite format 3": "an SQLite database. Export a table as CSV",
    b"$FL2@(#)": "an SPSS file. Save it as CSV, with value labels",
    b"<stata_dta>": "a Stata file. Save it with `export delimited`",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}
# Text that would pass for a document a line, by how it starts
_UNREAD = {
    r"(?i)<(?:\?xml|!doctype|html|table)\b": "HTML or XML. Save its data as CSV or JSON",
    r"\[Script Info\]|\{\d+\}\{\d+\}": "subtitles in SSA or MicroDVD. Save them as SRT or WebVTT",
    r"TY  - |PMID- \d|FN .*\nVR 1|@\w+\{\S+,\n": "a bibliography in tagged lines. Export it as CSV",
    r"From \S+ +\w{3} \w{3} +\d": "a mailbox. Save its messages as CSV or JSON",
    r"window\.[\w.]+ = \[": "JSON inside JavaScript. Delete what stands before the first [",
    r"\|.*\n\|[ :|-]*-[ :|-]*\n": "a Markdown table. Save it as CSV",
    r'"\S+"(?: "\S+")+\n"': "a table that is parted by spaces. Give ' ' as the delimiter",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def sniff_format(file: File) -> File:
    """Also settles the encoding, and the dialect of a table, by which its format is known."""
    spec, start = file.spec, peek(file.raw, 32)
    for mark, what in _FOREIGN.items():
        if start.startswith(mark) and not spec.format:
            raise InputError(f"{file.name} is {what}.")
    format = spec.format or _BINARY.get(start[:4])
    if format in ("parquet", "xlsx"):
        sheet = spec.sheet if format == "xlsx" else None
        return replace(file, spec=ReadSpec(format, header=spec.header, sheet=sheet, names=spec.names))
    file = sniff_encoding(file.taken_as(sheet=None))
    if _is_binary(head := file.read(_HEAD)):
        raise InputError(f"{file.name} is not text, or not in {file.spec.encoding}. Save it as CSV in UTF-8.")
    if file.doubt:
        log.warning(file.doubt)
    named = SUFFIXES.get(suffix(file.name))
    format = format or (None if spec.delimiter else _text_format(file.name, head, named))
    if format in (None, "csv", "tsv"):
        file = file.taken_as(delimiter=spec.delimiter or "tab") if format == "tsv" else file
        expected = (format or named) in ("csv", "tsv") or spec.header is not None
        if (delimiter := find_delimiter(file, expected)) != "none" or expected:
            format = "tsv" if delimiter == "tab" else "csv"
            return replace(file, spec=sniff_dialect(file.taken_as(format=format, delimiter=delimiter)))
        # What is named as JSON or CoNLL-U and is no other format is broken, and its reader says where.
        format = named if named in ("json", "jsonl", "conllu") else "text"
    return file.taken_as(format=format, delimiter=None, quote=None)


def sniff_document(file: File) -> File | None:
    """For a file in a folder of texts: None if it is no text."""
    if peek(file.raw, 32).startswith((*_BINARY, *_FOREIGN)):
        return None
    file = sniff_encoding(file)
    return None if _is_binary(head := file.read(_HEAD)) else file.taken_as(format=_timed_format(head))


def _text_format(name: str, head: str, named: str | None) -> str | None:
    for start, what in _UNREAD.items():
        if re.match(start, head.lstrip()):
            raise InputError(f"{name} is {what}, or use {option('format', 'text')}.")
    if json_records.fits(head) or (named in ("json", "jsonl") and head.lstrip().startswith(tuple("{[/#"))):
        return "json"
    if conllu.fits(head) or (named == "conllu" and head.startswith(("#", "1\t"))):
        return "conllu"
    return "fasttext" if fasttext.fits(head) else None if named else _timed_format(head)


def _timed_format(head: str) -> str | None:
    return "subtitles" if subtitles.fits(head) else "chat" if chat.fits(head) else None


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(len(head) / 20, 8)
