"""An embedding as a JSON header and named arrays: a model folder's files, and a run's snapshot."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.settings import Settings
from ise_graph.runtime.errors import ExistsError, NotFoundError, StateError
from ise_graph.runtime.files import replacing_folder
from ise_graph.sense.network.vocabulary import COLUMNS, Vocabulary

if TYPE_CHECKING:
    from ise_graph.sense.model.embedding import Embedding

FORMAT = 1
MATRICES = ("vectors", "context_vectors", "identity_vectors")
DAMAGE = (OSError, EOFError, ValueError, LookupError, TypeError)  # what reading damaged parts raises
_HEADER = "model.json"
_FILES = {_HEADER, *(f"{name}.npy" for name in MATRICES + COLUMNS)}


def to_parts(embedding: "Embedding") -> tuple[bytes, dict[str, Any]]:
    """The header and the arrays. Nothing needs pickling."""
    names = embedding.vocabulary
    header = {
        "format": FORMAT,
        "settings": embedding.settings.to_dict(),
        "training": dict(embedding.training),
        "identities": list(names.identities),
        "words": list(names.words),
    }
    arrays = {name: getattr(embedding, name) for name in MATRICES}
    return json.dumps(header, indent=1).encode(), arrays | {name: getattr(names, name) for name in COLUMNS}


def from_parts(header: bytes, array: Callable[[str], NDArray[Any]], source: object) -> dict[str, Any]:
    """An ``Embedding``'s fields. ``array`` reads one by its name, and messages speak of ``source``."""
    values = json.loads(header)
    if "format" in values and values["format"] > FORMAT:  # the first release's snapshots have none
        raise StateError(
            f"{source} has model format {values['format']}, and this ise-graph reads up to {FORMAT}. "
            "Upgrade ise-graph to open it."
        )
    columns = {name: array(name) for name in COLUMNS}
    vocabulary = Vocabulary(words=values["words"], identities=values["identities"], **columns)
    matrices = {name: array(name) for name in MATRICES}
    width = matrices["vectors"].shape[-1]
    rows = (len(vocabulary), len(vocabulary.words), len(vocabulary.identities))
    if [matrix.shape for matrix in matrices.values()] != [(count, width) for count in rows]:
        raise ValueError("its vectors do not match its vocabulary")
    settings = Settings.from_dict(values["settings"])
    return {"vocabulary": vocabulary, "settings": settings, "training": values["training"], **matrices}


def holds_model(folder: Path) -> bool:
    return (folder.expanduser() / _HEADER).is_file()


def write_model(folder: Path, embedding: "Embedding") -> None:
    """A failure leaves an older model whole."""
    folder, (header, arrays) = folder.expanduser().resolve(), to_parts(embedding)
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
