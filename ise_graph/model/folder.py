"""An embedding on disk: ``model.json`` and one ``.npy`` file an array. Nothing is pickled."""

import json
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.network.vocabulary import Vocabulary
from ise_graph.runtime.errors import ExistsError, NotFoundError, StateError
from ise_graph.text.settings import Settings

FORMAT = 1
_HEADER = "model.json"
_MATRICES = ("vectors", "context_vectors", "identity_vectors")
_COLUMNS = ("word_counts", "sense_words", "sense_identities", "sense_counts")
_FILES = {_HEADER, *(f"{name}.npy" for name in _MATRICES + _COLUMNS)}


def write_model(folder: Path, parts: Mapping[str, Any]) -> None:
    """Write beside the folder and then rename, so that a failure leaves an older model whole."""
    folder = folder.expanduser().resolve()
    if folder.exists() and not _replaceable(folder):
        raise ExistsError(
            f"{folder} exists and holds something other than a saved model. Choose another path."
        )
    vocabulary = parts["vocabulary"]
    header = {
        "format": FORMAT,
        "settings": parts["settings"].to_dict(),
        "training": dict(parts["training"]),
        "identities": list(vocabulary.identities),
        "words": list(vocabulary.words),
    }
    arrays = {name: parts[name] for name in _MATRICES} | {
        name: getattr(vocabulary, name) for name in _COLUMNS
    }
    new, old = (folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}.{end}") for end in ("new", "old"))
    new.mkdir(parents=True)
    try:
        for name, array in arrays.items():
            np.save(new / f"{name}.npy", array, allow_pickle=False)
        (new / _HEADER).write_text(json.dumps(header, indent=1), encoding="utf-8")
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)


def read_model(folder: Path, mmap: bool) -> dict[str, Any]:
    folder = folder.expanduser()
    if not (folder / _HEADER).is_file():
        raise NotFoundError(
            f"{folder} is not a saved model: it has no {_HEADER}. Give the folder that save wrote."
        )
    try:
        header = json.loads((folder / _HEADER).read_text(encoding="utf-8"))
        if header["format"] > FORMAT:
            raise StateError(
                f"{folder} has model format {header['format']}, and this ise-graph reads up to {FORMAT}. "
                "Upgrade ise-graph to open it."
            )
        columns = {name: np.load(folder / f"{name}.npy") for name in _COLUMNS}
        vocabulary = Vocabulary(words=header["words"], identities=header["identities"], **columns)
        matrices = {
            name: np.load(folder / f"{name}.npy", mmap_mode="r" if mmap else None) for name in _MATRICES
        }
        width = matrices["vectors"].shape[-1]
        rows = (len(vocabulary), len(vocabulary.words), len(vocabulary.identities))
        if [matrix.shape for matrix in matrices.values()] != [(count, width) for count in rows]:
            raise ValueError("its vectors do not match its vocabulary")
        settings = Settings.from_dict(header["settings"])
        return {"vocabulary": vocabulary, "settings": settings, "training": header["training"], **matrices}
    except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
        raise StateError(f"The model in {folder} is damaged ({error}). Copy or save it again.") from error


def _replaceable(folder: Path) -> bool:
    return folder.is_dir() and {entry.name for entry in folder.iterdir()} - {".DS_Store"} in (set(), _FILES)
