"""Results appear whole or not at all, and never take the place of something unasked."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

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
        raise ExistsError(f"{path} exists. Choose another path, or pass --replace (replace=True in Python).")
    return target


@contextmanager
def new_path(path: StrPath, replace: bool) -> Iterator[Path]:
    """A path to write a file at. The file moves to ``path`` if the block ends without an error."""
    target = check_target(path, replace)
    with _staging(target) as staging:
        yield staging / target.name
        (staging / target.name).replace(check_target(path, replace))


@contextmanager
def new_files(path: StrPath, replace: bool, names: Collection[str]) -> Iterator[Path]:
    """A folder to write ``names`` in. They then move into the folder ``path``, whose other files stay."""
    target = check_target(path, replace, folder=True)
    with _staging(target) as staging:
        yield staging
        target.mkdir(exist_ok=True)
        for name in names:
            shutil.move(staging / name, target / name)


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    # Beside the target, because a rename is atomic only within one file system.
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ise-", dir=target.parent) as folder:
        yield Path(folder)
