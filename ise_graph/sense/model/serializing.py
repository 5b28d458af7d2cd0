"""An embedding as a JSON header and named arrays: what a model folder and a run's snapshot both hold."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ise_graph.corpus.settings import Settings
from ise_graph.runtime.errors import StateError
from ise_graph.sense.network.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ise_graph.sense.model.embedding import Embedding

FORMAT = 1
MATRICES = ("vectors", "context_vectors", "identity_vectors")
COLUMNS = ("word_counts", "sense_words", "sense_identities", "sense_counts")
DAMAGE = (OSError, EOFError, ValueError, LookupError, TypeError)  # what reading damaged parts raises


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
