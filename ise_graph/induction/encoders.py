"""Which encoder turns mentions into vectors, and the record from which it is opened again."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.clustering import normalize
from ise_graph.induction.passages import Passage, by_text
from ise_graph.induction.pretrained.fetching import MissingFileError, resolve
from ise_graph.induction.pretrained.full import FullModel
from ise_graph.induction.pretrained.substitutes import Head, offers_substitutes
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, IseError, StateError
from ise_graph.runtime.spreading import current_cluster, spread
from ise_graph.text.corpus import Corpus

_ENGLISH = "distilbert/distilbert-base-uncased"
_MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased"
_PINNED = {
    _ENGLISH: "12040accade4e8a0f71eabdb258fecc2e7e948be",
    _MULTILINGUAL: "45c032ab32cc946ad88a166f7cb282f58c753c2e",
}
_FULL = "transformers:"  # before a name, asks for float32 through transformers
_DEPTHS = "num_hidden_layers", "n_layers", "num_layers", "n_layer"
_PER_TASK, _PER_STEP = 64, 512  # passages for a worker, and for this process's threads


@dataclass(frozen=True)
class Encoder:
    """``name`` is a model on the hub, a folder, or "corpus"; ``runtime`` is "onnx", "torch" or "corpus".

    With ``substitutes``, a word that is one piece is judged by the words that could take its place.
    """

    name: str = "corpus"
    revision: str = ""
    layer: int = 0
    runtime: str = "corpus"
    substitutes: bool = False

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:7]}" if self.revision else self.name

    @property
    def record(self) -> dict[str, Any]:
        """JSON values for ``open_encoder``."""
        return asdict(self)

    def encode(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """A pretrained model's vector for each mention. On a cluster, the workers do this."""
        groups = list(by_text(passages).values())
        threads, size = (1, _PER_TASK) if current_cluster() else (joblib.cpu_count(), _PER_STEP)
        parts = [list(chain(*groups[first : first + size])) for first in range(0, len(groups), size)]
        vectors = spread(partial(_encode, self, threads), ([passages[row] for row in part] for part in parts))
        return np.concatenate(list(vectors))[np.argsort(list(chain(*parts)))]

    def subjects(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """What each text is about, whatever its grammar: the direction of its pieces' own vectors."""
        table, pieces = _model(self).look_up(texts)
        center, sums = _center(self), np.zeros((len(texts), table.shape[1]), np.float32)
        for row, own in enumerate(pieces):
            sums[row] = normalize(table[own] - center).sum(axis=0)
        return normalize(sums)

    @property
    def head(self) -> Head | None:
        return _head(self.name, self.revision) if self.substitutes else None


def choose_encoder(corpus: Corpus, name: str | os.PathLike[str] | Encoder | None = None) -> Encoder:
    """The named encoder, ready for use. With no name, the language's model or, failing that, "corpus"."""
    if isinstance(name, Encoder):
        return name
    if name is None:
        try:
            return _pretrained(_ENGLISH if corpus.tokenizer.language == "en" else _MULTILINGUAL)
        except IseError as error:
            progress.log.warning(f"{error} Going on with the encoder 'corpus', which is less exact.")
            return Encoder()
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"encoder must be a model's name on the hub, a folder or 'corpus', not {name!r}.")
    return Encoder() if name == "corpus" else _pretrained(os.fspath(name))


def open_encoder(record: Mapping[str, Any]) -> Encoder:
    """The very encoder of an earlier result. It never falls back."""
    encoder = Encoder(**record)
    if encoder.runtime != "corpus" and resolve(encoder.name, encoder.revision)[1] != encoder.revision:
        raise StateError(
            f"The model in {encoder.name} has changed since these meanings were found. Put the earlier model "
            "back, or find the meanings again."
        )
    return encoder


def _pretrained(given: str) -> Encoder:
    name = given.removeprefix(_FULL)
    name = next((known for known in _PINNED if known.endswith(f"/{name}") and not Path(name).is_dir()), name)
    name, revision, config = resolve(name, _PINNED.get(name))
    layers = next((config[key] for key in _DEPTHS if isinstance(config.get(key), int)), None)
    if layers is None:
        raise InputError(f"The encoder {name!r} is no language model that can be used here. Name another.")
    encoder = Encoder(
        name, revision, layers if layers <= 6 else layers * 3 // 4, "onnx", offers_substitutes(config)
    )
    if not given.startswith(_FULL) and _is_light(config) and not _has_gpu():
        try:
            _model(encoder)
            return encoder
        except MissingFileError:
            if not find_spec("transformers"):  # which also reads older kinds of file
                raise
            encoder = replace(encoder, substitutes=False)
    _model(encoder := replace(encoder, runtime="torch"))
    return encoder


def _is_light(config: Mapping[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def _has_gpu() -> bool:
    return bool(
        find_spec("transformers") and find_spec("torch") and import_module("torch").cuda.is_available()
    )


@lru_cache(2)
def _model(encoder: Encoder) -> Any:
    if encoder.runtime == "torch":
        return FullModel(encoder.name, encoder.revision, encoder.layer)
    from ise_graph.induction.pretrained.light import LightModel

    return LightModel(encoder.name, encoder.revision, encoder.layer)


@lru_cache(2)
def _center(encoder: Encoder) -> NDArray[np.float32]:
    """The mean vector of a piece."""
    return _model(encoder).look_up([""])[0][::16].mean(axis=0, dtype=np.float32)


_head = lru_cache(1)(Head)


def _encode(encoder: Encoder, threads: int, passages: Sequence[Passage]) -> NDArray[np.float32]:
    return _model(encoder).encode(passages, threads)
