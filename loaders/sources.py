"""Paths, folders, archives and streams to files of plain bytes that can be read more than once."""

import bz2
import glob
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NoReturn

from ise_graph.runtime.errors import InputError, suggestion

SUFFIXES = {
    **{f".{format}": format for format in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "conllu")},
    **{".tab": "tsv", ".psv": "csv", ".ndjson": "jsonl", ".xls": "xlsx", ".xlsm": "xlsx", ".ods": "xlsx"},
}
MAX_ARCHIVE_DEPTH = 4
# Text packs about 3 to 10 times. An archive is refused only when it passes both of these.
MAX_EXPANSION, FREE_EXPANSION_BYTES = 200, 256 * 2**20
# A row and a cell take far more memory than their few bytes, and count as this many.
ROW_BYTES, CELL_BYTES = 200, 8
_BLOCK = 2**20
_IN_MEMORY = 16 * 2**20
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)


class Budget:
    """The bytes that one file, with all that is packed inside it, may still expand to."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name, self.left = name, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * file.seek(0, os.SEEK_END))

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"{self.name} expands to more than {MAX_EXPANSION} times its size, or to millions of tiny "
                "rows, which text does not. If you trust it, unpack it yourself and read the result."
            )


@dataclass(frozen=True)
class Source:
    """A file that is not open yet. ``parts`` is its path inside a folder or an archive."""

    name: str
    open: Callable[[], Any]
    parts: tuple[str, ...] = ()
    budget: Budget | None = None
    depth: int = 0

    @property
    def named_format(self) -> str | None:
        return SUFFIXES.get(suffix(self.name))


def suffix(name: str) -> str:
    path = PurePosixPath(name.lower().replace("\\", "/"))
    return (path.with_suffix("") if path.suffix in _PACKED_SUFFIXES else path).suffix


def locate(path: str | os.PathLike[str]) -> list[Path]:
    """The path, or what it matches if it is a pattern that no shell has expanded."""
    given = os.path.expanduser(path)  # noqa: PTH111 (Path raises for an unknown user)
    if os.path.exists(given):  # noqa: PTH110 (Path raises for a name that is too long)
        return [Path(given)]
    if "://" in given:
        raise InputError(f"{given} is a web address. Download the file, then give its path.")
    if len(given) > 250 or "\n" in given or "\0" in given or not given:
        raise InputError(f"{given[:60]!r} is not a path. To read texts from Python, pass a list of them.")
    if matches := sorted(glob.glob(given, recursive=True)):  # noqa: PTH207 (the pattern may be absolute)
        return list(map(Path, matches))
    folder = Path(given).parent
    near = suggestion(Path(given).name, (file.name for file in folder.iterdir())) if folder.is_dir() else ""
    raise InputError(f"There is no file or folder {given!r}.{near or ' Check the path.'}")


def of_path(path: Path, folder: Path) -> Source:
    return Source(str(path), partial(path.open, "rb"), path.relative_to(folder).parts)


def of_stream(name: str, stream: IO[bytes]) -> Source:
    """The caller's stream is copied, so that it stays open."""
    return Source(name, lambda: _spooled(stream, None))


def folder_members(folder: Path) -> Iterator[Source]:
    seen = set()  # as links may lead in a circle
    for root, folders, files in os.walk(folder, onerror=_fail, followlinks=True):
        if (real := Path(root).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        paths = (Path(root, name) for name in filter(_is_visible, files))
        yield from (of_path(path, folder) for path in paths if path.is_file())


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes] | list[Source]]:
    """The source's bytes, decompressed, or its members if it is an archive."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source.open())
            if source.budget or not file.seekable():
                file = stack.enter_context(_spooled(file, source.budget))
            budget, depth = source.budget or Budget(source.name, file), source.depth
            while (decompress := _decompressor(peek(file, 10))) and depth <= MAX_ARCHIVE_DEPTH:
                file, depth = stack.enter_context(_spooled(decompress(file), budget)), depth + 1
            if depth > MAX_ARCHIVE_DEPTH:
                raise InputError(
                    f"{source.name} is packed more than {MAX_ARCHIVE_DEPTH} times. Unpack it first."
                )
            members = _members(source.name, file, budget, stack)
        except (*_DAMAGED, OSError, NotImplementedError) as error:
            if isinstance(error, OSError) and error.errno is not None:
                if error.filename is None:
                    raise  # such as a full disk, which is not the file's fault
                _fail(error)
            raise InputError(
                f"{source.name} is damaged or cut short ({error}). Download or pack it again."
            ) from error
        if members is None:
            file.seek(0)
            yield file
        else:
            yield [
                Source(f"{source.name}/{path}", open_member, path.parts, budget, depth + 1)
                for path, open_member in members
                if all(map(_is_visible, path.parts))
            ]


def peek(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    head = file.read(size)
    file.seek(0)
    return head


def _members(
    name: str, file: IO[bytes], budget: Budget, stack: ExitStack
) -> list[tuple[PurePosixPath, Callable[[], Any]]] | None:
    head = peek(file, 263)
    if head[257:] in (b"ustar\0", b"ustar "):
        tar = stack.enter_context(tarfile.TarFile(fileobj=file))
        return [(PurePosixPath(item.name), partial(tar.extractfile, item)) for item in tar if item.isfile()]
    if not head.startswith((b"PK\3\4", b"PK\5\6")):
        return None
    archive = stack.enter_context(zipfile.ZipFile(file))
    items = [item for item in archive.infolist() if not item.is_dir()]
    copy(budget).spend(sum(item.file_size for item in items))
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None  # an office document
    if any(item.flag_bits & 1 for item in items):
        raise InputError(f"{name} is protected by a password. Unpack it first.")
    return [(PurePosixPath(item.filename.replace("\\", "/")), partial(archive.open, item)) for item in items]


def _decompressor(head: bytes) -> Callable[[IO[bytes]], Any] | None:
    if head.startswith(b"\x1f\x8b"):
        return gzip.open
    if head.startswith(b"BZh") and head[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        return bz2.open
    return lzma.open if head.startswith(b"\xfd7zXZ\0") else None


def _spooled(stream: IO[bytes], budget: Budget | None) -> IO[bytes]:
    with ExitStack() as stack:
        spool = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))
        while block := stream.read(_BLOCK):
            if budget:
                rows, cells = max(map(block.count, b"\n\r")), max(map(block.count, b",;|\t"))
                budget.spend(len(block) + ROW_BYTES * rows + CELL_BYTES * cells)
            spool.write(block)
        stack.pop_all()
    return spool


def _is_visible(name: str) -> bool:
    system = ("__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS")
    return not name.startswith((".", "~$")) and name not in system


def _fail(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
