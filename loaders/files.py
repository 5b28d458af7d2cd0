"""Files and folders to tables. A folder or an archive holds tables, or a document a file."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from typing import IO, Any

from ise_graph.corpus import names
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .decoding import File
from .formats import FORMATS
from .sniffing.kinds import sniff_document, sniff_format
from .sniffing.rows import tabulated
from .sources import Source, folder_members, of_path, opened, suffix
from .spec import OPTIONS, Origin, ReadSpec
from .table import Table

_NOTES = re.compile(r"(readme|licen[cs]e|copying|citation)([-_.]\w+){0,2}", re.IGNORECASE)


@dataclass(frozen=True)
class Files:
    """``given`` is what the user says now, and ``earlier`` how the corpus that these files join was read."""

    given: ReadSpec
    earlier: Origin

    def read_path(self, path: Path) -> Iterator[Table]:
        above = Path(os.path.abspath(path)).parts[1:]  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            return self._read_members(str(path), list(folder_members(path)), above)
        source, [own] = of_path(path, path.parent), _own_paths([above], self.earlier, pad=False)
        if self.earlier.file_is_document and not (self.given.format or source.named_format):
            with opened(source) as content:
                if not isinstance(content, list):
                    return self._read_documents(str(path.absolute().parent), [source], [own])
        return (_in_folder(table, own) for table in self.read_source(source))

    def read_source(self, source: Source) -> Iterator[Table]:
        with opened(source) as content:
            if isinstance(content, list):
                yield from self._read_members(source.name, content, ())
            else:
                file = self._file(source, content)
                yield self._read_alike(file) or _read_file(file)

    def _file(self, source: Source, content: IO[bytes]) -> File:
        return File(source.name, content, self.given, self.earlier.code_page)

    def _read_alike(self, file: File) -> Table | None:
        """The file as the earlier ones were laid out, if it is of their kind and that gives their columns."""
        earlier = self.earlier
        headless = {spec.get("header") for spec in earlier.specs} == {False}
        said: dict[str, Any] = {"header": False} if headless else {}
        said |= {key: value for key, value in earlier.given.items() if key in OPTIONS and key != "encoding"}
        layout = {key: value for key, value in said.items() if getattr(self.given, key) is None}
        if layout and suffix(file.name) in ("", *earlier.suffixes):
            with suppress(InputError):
                table = _read_file(file.taken_as(**layout))
                first = {names.key(cell) for cells in table.columns.values() for cell in cells[:1]}
                found = set(map(names.key, table.columns))
                known = {names.key(n) for n in earlier.columns if not re.fullmatch(r"file|folder\d*", n)}
                unnamed = found == known and ("header" in earlier.given or not first & names.KNOWN)
                if len(found & known) >= min(len(known), 2) and (table.headed or unnamed):
                    return table
        return None

    def _read_members(self, name: str, members: list[Source], above: tuple[str, ...]) -> Iterator[Table]:
        chosen, are_tables = _choose_members(name, members, self.given.format, self.earlier)
        paths = _own_paths([(*above, *member.parts) for member in chosen], self.earlier, pad=True)
        if not are_tables:
            return self._read_documents(name, chosen, paths)
        pairs = zip(chosen, paths, strict=True)
        return (_in_folder(table, path) for member, path in pairs for table in self.read_source(member))

    def _read_documents(
        self, name: str, members: list[Source], paths: list[tuple[str, ...]]
    ) -> Iterator[Table]:
        records, doubts, skipped = [], [], []
        timed: list[Table] = []
        for member, path in zip(members, paths, strict=True):
            with opened(member) as content:
                file = None if isinstance(content, list) else sniff_document(self._file(member, content))
                doubts += [file.doubt] if file and file.doubt else []
                if file is None:
                    skipped.append(member.name)
                elif file.spec.format and not self.earlier.file_is_document:
                    timed.append(_in_folder(_read_file(file), path))
                else:
                    records.append({"text": file.read(), "id": "/".join(path), **_folder_columns(path)})
        if skipped:
            log.warning(
                f"{name}: {len(skipped):,} file(s) are not text, and left out: {listing(skipped, 3)}."
            )
        if doubts:
            log.warning(
                doubts[0] + (f" {len(doubts) - 1:,} more file(s) are not UTF-8." if doubts[1:] else "")
            )
        table = Table.of_records(name, records, text="text")
        table.spec = ReadSpec("folder", self.given.encoding)
        table.folders = {path[:-1] for path in paths}
        if table.columns.keys() == {"text", "id", "folder"}:
            table.roles["label"] = "folder"
        return iter([table, *timed] if records or not timed else timed)


def _read_file(file: File) -> Table:
    file = sniff_format(file)
    module = FORMATS[str(file.spec.format)]
    file = module.sniff(file) if hasattr(module, "sniff") else file
    return tabulated(file.name, module.read(file), file.spec)


def _in_folder(table: Table, path: tuple[str, ...]) -> Table:
    for column, folder in _folder_columns(path).items():
        table.columns.setdefault(column, [folder] * len(table))
    table.folders = table.folders or {path[:-1]}
    return table


def _choose_members(
    name: str, members: list[Source], format: str | None, earlier: Origin
) -> tuple[list[Source], bool]:
    """The members that hold the data, and whether they are tables."""
    top = min((len(member.parts) for member in members), default=0)
    # Further down, a file called README may well be a document.
    notes = [m.parts for m in members if len(m.parts) == top and _NOTES.fullmatch(m.parts[-1])]
    data = [member for member in members if len(members) == 1 or member.parts not in notes]
    if not data:
        raise InputError(f"{name} holds no files.")
    if len(data) < len(members):
        log.info(f"{name}: {listing(parts[-1] for parts in notes)} is not read as data.")
    format = format or earlier.given.get("format")
    alone = len(data) == 1 and not earlier.file_is_document
    tables = [member for member in data if member.named_format or format or alone]
    texts = [member for member in data if not member.named_format]
    are_tables = bool(tables and (format or sum(len(member.parts) > 1 for member in texts) <= len(tables)))
    shared = _shared_depth([member.parts for member in texts])
    filed = [member for member in texts if len(member.parts) > shared + 1]
    chosen = tables if are_tables else filed if len(filed) > len(texts) / 2 else texts
    if len(chosen) < len(data):
        kept = {member.parts for member in chosen}
        skipped = ["/".join(member.parts) for member in data if member.parts not in kept]
        log.warning(f"{name}: {len(skipped):,} file(s) beside the data are left out: {listing(skipped, 5)}.")
    return sorted(chosen, key=lambda member: member.parts), are_tables


def _own_paths(paths: list[tuple[str, ...]], earlier: Origin, *, pad: bool) -> list[tuple[str, ...]]:
    """The paths without the folders that they all share, except those that were labels in an earlier load.

    Such a folder is known by its name or, with ``pad``, by its depth.
    """
    shared = _shared_depth(paths)
    if (lacking := earlier.depth - (min(map(len, paths)) - 1 - shared)) > 0:
        known = [at for at, folder in enumerate(paths[0][:shared]) if folder in earlier.folders]
        shared = known[-1] if known else max(shared - lacking, 0) if pad else shared
    return [path[shared:] for path in paths]


def _folder_columns(path: tuple[str, ...]) -> dict[str, str]:
    """Columns for the folders above a file. Spark and Arrow name theirs "column=value"."""
    columns = {}
    for depth, part in enumerate(path[:-1], 1):
        column, _, value = part.rpartition("=")
        columns[column or ("folder" if depth == 1 else f"folder{depth}")] = value
    return columns


def _shared_depth(paths: list[tuple[str, ...]]) -> int:
    return len(commonprefix([path[:-1] for path in paths]))  # noqa: RUF071 (folder by folder)
