"""An embedding on disk: ``model.json`` and one ``.npy`` file an array. Nothing is pickled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.runtime.errors import ExistsError, NotFoundError, StateError
from ise_graph.runtime.files import replacing_folder
from ise_graph.sense.model.serializing import COLUMNS, DAMAGE, MATRICES, from_parts

_HEADER = "model.json"
_FILES = {_HEADER, *(f"{name}.npy" for name in MATRICES + COLUMNS)}


def holds_model(folder: Path) -> bool:
    return (folder.expanduser() / _HEADER).is_file()


def write_model(folder: Path, header: bytes, arrays: Mapping[str, Any]) -> None:
    """A failure leaves an older model whole."""
    folder = folder.expanduser().resolve()
    if folder.exists() and not _replaceable(folder):
        raise ExistsError(
            f"{folder} exists and holds something other than a saved model. Choose another path."
        )
    with replacing_folder(folder) as new:
        for name, array in arrays.items():
            np.save(new / f"{name}.npy", array, allow_pickle=False)
        (new / _HEADER).write_bytes(header)


def read_model(folder: Path, mmap: bool) -> dict[str, Any]:
    folder = folder.expanduser()
    if not holds_model(folder):
        raise NotFoundError(
            f"{folder} is not a saved model: it has no {_HEADER}. Give the folder that save wrote."
        )

    def array(name: str) -> Any:
        return np.load(folder / f"{name}.npy", mmap_mode="r" if mmap and name in MATRICES else None)

    try:
        return from_parts((folder / _HEADER).read_bytes(), array, folder)
    except DAMAGE as error:
        raise StateError(f"The model in {folder} is damaged ({error}). Copy or save it again.") from error


def _replaceable(folder: Path) -> bool:
    return folder.is_dir() and {entry.name for entry in folder.iterdir()} - {".DS_Store"} in (set(), _FILES)
