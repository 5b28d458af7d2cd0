"""Results appear whole or not at all, and never take the place of something unasked."""

import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError, InputError

StrPath = str | os.PathLike[str]


def check_target(path: StrPath, replace: bool, *, folder: bool = False) -> Path:
    """The full path, if a result may go there. Commands call this before any slow work."""
    target = Path(path).expanduser().resolve()
    if not target.exists():
        return target
    if not (target.is_dir() if folder else target.is_file()):
        kind = "folder" if folder else "file"
        raise InputError(f"{path} is not a {kind}, and this result is one. Give the path of a new {kind}.")
    if not replace and not (folder and not any(target.iterdir())):
        raise ExistsError(f"{path} exists. Choose another path, or pass {option('replace', True)}.")
    return target


@contextmanager
def new_path(path: StrPath, replace: bool) -> Iterator[Path]:
    """A path to write a file at. The file moves to ``path`` if the block ends without an error."""
    with replacing(check_target(path, replace)) as new:
        yield new
        check_target(path, replace)


@contextmanager
def replacing(target: Path, *, private: bool = False) -> Iterator[Path]:
    """A path to write a file at, which takes the place of ``target`` once it is whole and on disk.

    A ``private`` file is for its owner's eyes only. Any other keeps the permissions of the one it replaces.
    """
    with _staging(target) as staging:
        new = staging / target.name
        if private:
            _create_private(new)
        yield new
        with new.open("r+b") as file:  # Windows flushes only what is open for writing
            os.fsync(file.fileno())
        if not private:
            _keep_mode(target, new)
        _move(new, target, target)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of ``target`` and all that it holds."""
    with _staging(target) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        _keep_mode(target, new)
        try:
            if target.exists():
                _move(target, old, target)
            _move(new, target, target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


@contextmanager
def new_files(path: StrPath, replace: bool, names: Collection[str]) -> Iterator[Path]:
    """A folder to write ``names`` in. They then move into the folder ``path``, whose other files stay."""
    target = check_target(path, replace, folder=True)
    with _staging(target) as staging:
        yield staging
        target.mkdir(exist_ok=True)
        for name in names:
            _keep_mode(target / name, staging / name)
            shutil.move(staging / name, target / name)


def clear_leftovers(target: Path) -> None:
    """Delete what writers of ``target`` had begun when they were killed."""
    import psutil

    for folder in target.parent.glob(f"{_mark(target)}-[0-9]*-*"):
        if not psutil.pid_exists(int(folder.name.split("-")[2])):
            shutil.rmtree(folder, ignore_errors=True)


def _mark(target: Path) -> str:
    return f".ise-{zlib.crc32(os.fsencode(target.name)):08x}"  # its own name may be as long as a name can be


def _create_private(file: Path) -> None:
    file.touch(0o600)
    if sys.platform == "win32":  # which ignores the mode
        import psutil

        only_owner = ["icacls", file, "/inheritance:r", "/grant:r", f"{psutil.Process().username()}:F"]
        subprocess.run(only_owner, capture_output=True)  # FAT has no permissions to set


def _keep_mode(old: Path, new: Path) -> None:
    with suppress(OSError):  # there may be no old one
        new.chmod(old.stat().st_mode & 0o777 | 0o600)


def _move(source: Path, destination: Path, target: Path) -> None:
    try:
        source.replace(destination)
    except PermissionError as error:
        raise InputError(
            f"{target} cannot be replaced ({error.strerror}), and is as it was. On Windows, close the "
            "program that has it open, or delete the model that was loaded from it with mmap=True. Or "
            "choose another path."
        ) from error


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    # Beside the target, because a rename is atomic only within one file system.
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{_mark(target)}-{os.getpid()}-"
    with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
    clear_leftovers(target)  # only now, as one may hold the last copy of the old folder
