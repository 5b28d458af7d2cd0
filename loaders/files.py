"""Files and folders to tables: each is sniffed, and then read as its spec says."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .decoding import File
from .folders import choose_members, folder_columns, own_paths
from .formats import FORMATS, delimited
from .sniffing.dialect import find_delimiter
from .sniffing.encoding import sniff_encoding
from .sniffing.kinds import sniff_document, sniff_file
from .sniffing.rows import tabulated
from .sources import Source, folder_members, of_path, opened, suffix
from .spec import OPTIONS, Origin, ReadSpec
from .table import Table


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line of a small table, which may be parted by white space."""
    with path.open("rb") as raw:
        file, _ = sniff_encoding(File(str(path), raw, ReadSpec(padded=True, stray_quotes=True)), None)
        found = find_delimiter(file, expected=True)
        spec = replace(
            file.spec, delimiter=found.replace("none", " "), quote="none" if found == "tab" else '"'
        )
        for number, line in enumerate(file.lines(), 1):
            yield number, [cell.strip().strip('"') for cell in delimited.parse([line.strip()], spec).rows[0]]


@dataclass(frozen=True)
class Files:
    """``given`` is what the user says now, and ``earlier`` how the corpus that these files join was read."""

    given: ReadSpec
    earlier: Origin

    def read_path(self, path: Path) -> Iterator[Table]:
        above = Path(os.path.abspath(path)).parts[1:]  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            return self._read_members(str(path), list(folder_members(path)), above)
        source, [own] = of_path(path, path.parent), own_paths([above], self.earlier, pad=False)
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
                file = File(source.name, content, self.given)
                yield self._read_alike(file) or self._read_file(file)

    def _read_file(self, file: File) -> Table:
        file = sniff_file(file, self.earlier.code_page)
        return tabulated(file.name, FORMATS[str(file.spec.format)].read(file), file.spec)

    def _read_alike(self, file: File) -> Table | None:
        """The file as the earlier ones were laid out, if it is of their kind and that gives their columns."""
        earlier = self.earlier
        headless = {spec.get("header") for spec in earlier.specs} == {False}
        said: dict[str, Any] = {"header": False} if headless else {}
        said |= {key: value for key, value in earlier.given.items() if key in OPTIONS and key != "encoding"}
        layout = {key: value for key, value in said.items() if getattr(self.given, key) is None}
        if layout and suffix(file.name) in ("", *earlier.suffixes):
            with suppress(InputError):
                table = self._read_file(file.taken_as(**layout))
                first = {names.key(cell) for cells in table.columns.values() for cell in cells[:1]}
                found = set(map(names.key, table.columns))
                known = {names.key(n) for n in earlier.columns if not re.fullmatch(r"file|folder\d*", n)}
                unnamed = found == known and ("header" in earlier.given or not first & names.KNOWN)
                if len(found & known) >= min(len(known), 2) and (table.headed or unnamed):
                    return table
        return None

    def _read_members(self, name: str, members: list[Source], above: tuple[str, ...]) -> Iterator[Table]:
        chosen, are_tables = choose_members(name, members, self.given.format, self.earlier)
        paths = own_paths([(*above, *member.parts) for member in chosen], self.earlier, pad=True)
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
                file, doubt = None, ""
                if not isinstance(content, list):
                    file, doubt = sniff_document(
                        File(member.name, content, self.given), self.earlier.code_page
                    )
                doubts += [doubt] if doubt else []
                if file is None:
                    skipped.append(member.name)
                elif file.spec.format and not self.earlier.file_is_document:
                    timed.append(_in_folder(self._read_file(file), path))
                else:
                    records.append({"text": file.read(), "id": "/".join(path), **folder_columns(path)})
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


def _in_folder(table: Table, path: tuple[str, ...]) -> Table:
    for column, folder in folder_columns(path).items():
        table.columns.setdefault(column, [folder] * len(table))
    table.folders = table.folders or {path[:-1]}
    return table
