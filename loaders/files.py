"""Which format a file is in, and what a folder or an archive holds. Content decides before the name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .conllu import looks_like_conllu, read_conllu
from .decoding import Text, decode
from .delimited import find_delimiter, read_delimited
from .fasttext import looks_like_fasttext, read_fasttext
from .json_records import looks_like_json, read_json
from .lines import read_lines
from .sources import Source, folder_members, of_path, opened, peek
from .table import Hints, Table

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "text", "fasttext", "conllu")
SUFFIXES = {
    **{f".{format}": format for format in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "conllu")},
    **{".tab": "tsv", ".psv": "csv", ".ndjson": "jsonl", ".xls": "xlsx", ".xlsm": "xlsx", ".ods": "xlsx"},
}
_HEAD = 2**16
_BINARY = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_FOREIGN = {
    b"%PDF-": "a PDF. Extract its text first",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pipe it in: zstd -dc FILE | ise inspect -",
    b"7z\xbc\xaf": "a 7z archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
    b"SQLite format 3": "an SQLite database. Export a table as CSV",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)\b", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_NOTES = re.compile(r"(readme|licen[cs]e|copying|citation)\b", re.IGNORECASE)


def read_path(path: Path, hints: Hints) -> Iterator[Table]:
    if path.is_dir():
        return _read_members(str(path), folder_members(path), hints)
    return read_source(of_path(path), hints)


def read_source(source: Source, hints: Hints) -> Iterator[Table]:
    with opened(source) as content:
        if isinstance(content, list):
            yield from _read_members(source.name, content, hints)
        else:
            yield _read_file(source, content, hints)


def _read_file(source: Source, file: IO[bytes], hints: Hints) -> Table:
    format = hints.format or _binary_format(source.name, file)
    # Their libraries take long to import.
    if format == "parquet":
        from .parquet import read_parquet

        return read_parquet(source.name, file)
    if format == "xlsx":
        from .workbook import read_workbook

        return read_workbook(source.name, file, hints)
    text = decode(source.name, file, hints.encoding)
    head = text.read(_HEAD)
    if _is_binary(head):
        raise InputError(f"{source.name} is not text, or not in {text.encoding}. Save it as CSV in UTF-8.")
    if text.doubt:
        log.warning(text.doubt)
    named = SUFFIXES.get(source.suffix)
    format = format or (None if hints.delimiter else _text_format(text, head, named))
    if format in ("json", "jsonl"):
        return read_json(text, hints)
    if format in ("conllu", "fasttext", "text"):
        return {"conllu": read_conllu, "fasttext": read_fasttext, "text": read_lines}[format](text)
    if format == "tsv":
        hints = replace(hints, delimiter=hints.delimiter or "\t")
    expected = (format or named) in ("csv", "tsv") or hints.header is not None
    delimiter = find_delimiter(text, hints, expected)
    if delimiter or expected:
        return read_delimited(text, delimiter, hints)
    # What is named as JSON or CoNLL-U and is no other format is broken, and its reader says where.
    if named in ("json", "jsonl"):
        return read_json(text, hints)
    return read_conllu(text) if named == "conllu" else read_lines(text)


def _binary_format(name: str, file: IO[bytes]) -> str | None:
    head = peek(file, 32)
    for start, what in _FOREIGN.items():
        if head.startswith(start):
            raise InputError(f"{name} is {what}.")
    return _BINARY.get(head[:4])


def _text_format(text: Text, head: str, named: str | None) -> str | None:
    if _MARKUP.match(head):
        raise InputError(f"{text.name} is HTML or XML. Save its data as CSV or JSON, or use --format text.")
    if looks_like_json(head) or (
        named in ("json", "jsonl") and head.lstrip().startswith(("{", "[", "/", "#"))
    ):
        return "json"
    if looks_like_conllu(head) or (named == "conllu" and head.startswith(("#", "1\t"))):
        return "conllu"
    return "fasttext" if looks_like_fasttext(head) else None


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(len(head) / 20, 8)


def _read_members(name: str, members: list[Source], hints: Hints) -> Iterator[Table]:
    """Tables are read as tables. Otherwise each file is a document, and its folder is its label."""
    data = [member for member in members if len(members) == 1 or not _is_note(member, members)]
    if not data:
        raise InputError(f"{name} holds no files.")
    tables = [member for member in data if member.suffix in SUFFIXES or hints.format or len(data) == 1]
    filed = [member for member in data if member.suffix not in SUFFIXES and len(member.parts) > 1]
    chosen = tables if tables and (len(filed) <= len(tables) or hints.format) else None
    chosen = sorted(chosen or _documents(data), key=lambda member: member.parts)
    if len(chosen) < len(data):
        kept = {member.parts for member in chosen}
        skipped = ["/".join(member.parts) for member in data if member.parts not in kept]
        log.warning(f"{name}: {len(skipped):,} file(s) beside the data are left out: {listing(skipped, 5)}.")
    shared = _shared_depth(chosen)
    if chosen[0] not in tables:
        yield _read_documents(name, chosen, shared, hints)
        return
    for member in chosen:
        for table in read_source(member, hints):
            for column, folder in _folders(member.parts[shared:-1]).items():
                table.columns.setdefault(column, [folder] * len(table))
            yield table


def _is_note(member: Source, members: list[Source]) -> bool:
    """A README at the top. Further down, a file of that name may well be a document."""
    return bool(_NOTES.match(member.parts[-1])) and len(member.parts) == min(len(m.parts) for m in members)


def _documents(members: list[Source]) -> list[Source]:
    texts = [member for member in members if member.suffix not in SUFFIXES]
    shared = _shared_depth(texts)
    filed = [member for member in texts if len(member.parts) > shared + 1]
    return filed if len(filed) > len(texts) / 2 else texts


def _shared_depth(members: list[Source]) -> int:
    """How many folders all the members are in."""
    levels = zip(*(member.parts[:-1] for member in members), strict=False)
    return len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))


def _folders(parts: tuple[str, ...]) -> dict[str, str]:
    """Columns for the folders above a file. Spark and Arrow name theirs "column=value"."""
    columns = {}
    for depth, part in enumerate(parts, 1):
        column, _, value = part.rpartition("=")
        columns[column or ("folder" if depth == 1 else f"folder{depth}")] = value
    return columns


def _read_documents(name: str, members: list[Source], shared: int, hints: Hints) -> Table:
    records, doubts, skipped = [], [], []
    for member in members:
        with opened(member) as content:
            if isinstance(content, list) or peek(content, 32).startswith((*_BINARY, *_FOREIGN)):
                skipped.append(member.name)
                continue
            text = decode(member.name, content, hints.encoding)
            if _is_binary(body := text.read()):
                skipped.append(member.name)
                continue
        doubts += [text.doubt] if text.doubt else []
        path = member.parts[shared:]
        records.append({"text": body, "id": str(PurePosixPath(*path)), **_folders(path[:-1])})
    if skipped:
        log.warning(
            f"{name}: {len(skipped):,} file(s) are not plain text, and are left out: {listing(skipped, 3)}."
        )
    if doubts:
        log.warning(doubts[0] + (f" {len(doubts) - 1:,} more file(s) are not UTF-8." if doubts[1:] else ""))
    table = Table.of_records(name, records, {"format": "folder"})
    table.roles = {"text": "text"} | (
        {"label": "folder"} if table.columns.keys() == {"text", "id", "folder"} else {}
    )
    return table
