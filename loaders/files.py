"""Files and folders to tables. A file's content decides its format, before its name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from ise_graph.runtime.errors import InputError, import_extra, listing
from ise_graph.runtime.progress import log

from . import names
from .decoding import Text, decode
from .folders import choose_members, folder_columns, own_paths
from .formats.chat import looks_like_chat, read_chat
from .formats.conllu import looks_like_conllu, read_conllu
from .formats.delimited import find_delimiter, read_delimited
from .formats.fasttext import looks_like_fasttext, read_fasttext
from .formats.json_records import looks_like_json, read_json
from .formats.lines import read_lines
from .formats.subtitles import looks_like_subtitles, read_subtitles
from .sources import Source, folder_members, of_path, opened, peek, suffix
from .table import Hints, Table

FORMATS = (
    "csv",
    "tsv",
    "json",
    "jsonl",
    "parquet",
    "xlsx",
    "text",
    "fasttext",
    "conllu",
    "subtitles",
    "chat",
)
_LINED = {"text": read_lines, "fasttext": read_fasttext, "subtitles": read_subtitles, "chat": read_chat}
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


def read_path(path: Path, hints: Hints) -> Iterator[Table]:
    above = Path(os.path.abspath(path)).parts[1:]  # noqa: PTH100 (a link keeps its own name)
    if path.is_dir():
        return _read_members(str(path), folder_members(path), hints, above)
    source, [own] = of_path(path), own_paths([above], hints, pad=False)
    if hints.earlier.file_is_document and not (hints.format or source.named_format):
        with opened(source) as content:
            if not isinstance(content, list):
                return _read_documents(str(path.absolute().parent), [source], [own], hints)
    return _in_folder(read_source(source, hints), own)


def read_source(source: Source, hints: Hints) -> Iterator[Table]:
    with opened(source) as content:
        if isinstance(content, list):
            yield from _read_members(source.name, content, hints, ())
        else:
            yield _read_alike(source, content, hints) or _read_file(source, content, hints)


def _read_alike(source: Source, file: IO[bytes], hints: Hints) -> Table | None:
    """The file as the earlier ones were laid out, if it is of their kind and that gives their columns."""
    earlier = hints.earlier
    layout = {
        "header": None if earlier.headed else False,
        **earlier.given,
        "encoding": None,
        "label_file": None,
    }
    layout = {
        key: value for key, value in layout.items() if value is not None and getattr(hints, key) is None
    }
    if layout and suffix(source.name) in ("", *earlier.suffixes):
        with suppress(InputError):
            table = _read_file(source, file, replace(hints, **layout))
            first = {names.key(cell) for cells in table.columns.values() for cell in cells[:1]}
            found = set(map(names.key, table.columns))
            known = {names.key(name) for name in earlier.columns if not re.fullmatch(r"file|folder\d*", name)}
            unnamed = "header" in earlier.given or not first & names.KNOWN
            if len(found & known) >= min(len(known), 2) and (table.headed or (found == known and unnamed)):
                return table
    file.seek(0)
    return None


def _read_file(source: Source, file: IO[bytes], hints: Hints) -> Table:
    format = hints.format or _binary_format(source.name, file)
    # Their libraries take long to import.
    if format == "parquet":
        import_extra("pyarrow", "parquet", f"Reading {source.name}, which is Parquet,")
        from .formats.parquet import read_parquet

        return read_parquet(source.name, file, hints)
    if format == "xlsx":
        from .formats.workbook import read_workbook

        return read_workbook(source.name, file, hints)
    text = decode(source.name, file, hints)
    head = text.read(_HEAD)
    if _is_binary(head):
        raise InputError(f"{source.name} is not text, or not in {text.encoding}. Save it as CSV in UTF-8.")
    if text.doubt:
        log.warning(text.doubt)
    named = source.named_format
    format = format or (None if hints.delimiter else _text_format(text, head, named))
    if format in ("json", "jsonl"):
        return read_json(text, hints)
    if format == "conllu":
        return read_conllu(text, hints)
    if format in _LINED:
        return _LINED[format](text)
    if format == "tsv":
        hints = replace(hints, delimiter=hints.delimiter or "\t")
    expected = (format or named) in ("csv", "tsv") or hints.header is not None
    delimiter = find_delimiter(text, hints, expected)
    if delimiter or expected:
        return read_delimited(text, delimiter, hints)
    # What is named as JSON or CoNLL-U and is no other format is broken, and its reader says where.
    if named in ("json", "jsonl"):
        return read_json(text, hints)
    return read_conllu(text, hints) if named == "conllu" else read_lines(text)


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
    if head.startswith("[Script Info]"):
        raise InputError(f"{text.name} holds subtitles in the SSA format. Save them as SRT or WebVTT.")
    return "fasttext" if looks_like_fasttext(head) else None if named else _timed_format(head)


def _timed_format(head: str) -> str | None:
    return "subtitles" if looks_like_subtitles(head) else "chat" if looks_like_chat(head) else None


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(len(head) / 20, 8)


def _read_members(name: str, members: list[Source], hints: Hints, above: tuple[str, ...]) -> Iterator[Table]:
    chosen, are_tables = choose_members(name, members, hints)
    paths = own_paths([(*above, *member.parts) for member in chosen], hints, pad=True)
    if are_tables:
        for member, path in zip(chosen, paths, strict=True):
            yield from _in_folder(read_source(member, hints), path)
    else:
        yield from _read_documents(name, chosen, paths, hints)


def _in_folder(tables: Iterator[Table], path: tuple[str, ...]) -> Iterator[Table]:
    for table in tables:
        for column, folder in folder_columns(path).items():
            table.columns.setdefault(column, [folder] * len(table))
        table.folders = table.folders or {path[:-1]}
        yield table


def _read_documents(
    name: str, members: list[Source], paths: list[tuple[str, ...]], hints: Hints
) -> Iterator[Table]:
    records, doubts, skipped, timed = [], [], [], list[Table]()
    for member, path in zip(members, paths, strict=True):
        with opened(member) as content:
            if isinstance(content, list) or peek(content, 32).startswith((*_BINARY, *_FOREIGN)):
                skipped.append(member.name)
                continue
            text = decode(member.name, content, hints)
            if _is_binary(body := text.read()):
                skipped.append(member.name)
                continue
            doubts += [text.doubt] if text.doubt else []
            if not hints.earlier.file_is_document and (format := _timed_format(body[:_HEAD])):
                timed += _in_folder(iter([_LINED[format](text)]), path)
                continue
        records.append({"text": body, "id": "/".join(path), **folder_columns(path)})
    if skipped:
        log.warning(
            f"{name}: {len(skipped):,} file(s) are not plain text, and are left out: {listing(skipped, 3)}."
        )
    if doubts:
        log.warning(doubts[0] + (f" {len(doubts) - 1:,} more file(s) are not UTF-8." if doubts[1:] else ""))
    table = Table.of_records(name, records, {"format": "folder"})
    table.folders = {path[:-1] for path in paths}
    table.roles = {"text": "text"} | (
        {"label": "folder"} if table.columns.keys() == {"text", "id", "folder"} else {}
    )
    return iter([table, *timed] if records or not timed else timed)
