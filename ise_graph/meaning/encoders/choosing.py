"""Which encoder turns mentions into vectors, and the record from which it is opened again."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ise_graph.meaning.encoders.fetching import MissingFileError, resolve
from ise_graph.meaning.encoders.model import Model
from ise_graph.runtime.errors import InputError, StateError

WEIGHTS = Path(__file__).with_name("weights")
_FULL = "transformers:"  # before a name, asks for float32 through transformers
_DEPTHS = "num_hidden_layers", "n_layers", "num_layers", "n_layer"


class Base(NamedTuple):
    name: str
    revision: str
    layers: int


# The models that our weights adapt, by the name of those weights.
BASES = {
    "english": Base("distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be", 6),
    "multilingual": Base(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        9,
    ),
}


@dataclass(frozen=True)
class Encoder:
    """``name`` is a model on the hub, a folder, or "corpus"; ``runtime`` is "onnx", "torch" or "corpus".

    ``taught`` names the weights of ours that adapt the model, and ``weights`` is their digest.
    """

    name: str = "corpus"
    revision: str = ""
    layer: int = 0
    runtime: str = "corpus"
    taught: str = ""
    weights: str = ""

    def __str__(self) -> str:
        if self.taught:
            return f"{self.taught}@{self.weights[:7]}"
        return f"{self.name}@{self.revision[:7]}" if self.revision else self.name

    @property
    def adapter(self) -> Path | None:
        return WEIGHTS / f"{self.taught}.safetensors" if self.taught else None

    @property
    def model(self) -> Model:
        """The first use may download it."""
        with _opening:
            return _model(self)

    def encode(self, passages: Sequence[str]) -> list[bytes]:
        """Each passage's pieces, as an array of ``PIECE``. A cluster's workers call this too."""
        return self.model.encode(passages) if passages else []


EncoderName = str | os.PathLike[str] | Encoder
_opening = Lock()


def choose_encoder(language: str | None, name: EncoderName | None = None) -> Encoder:
    """The named encoder or, with no name, ours for the language. None is ever put in another's place."""
    if isinstance(name, Encoder):
        return name
    if name is None:
        name = "english" if language == "en" else "multilingual"
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"encoder must be a model's name on the hub, a folder or 'corpus', not {name!r}.")
    given = os.fspath(name)
    if given == "corpus":
        return Encoder()
    name = given.removeprefix(_FULL)
    runtime = "torch" if given.startswith(_FULL) else "onnx"
    if (taught := name.partition("@")[0]) in BASES:
        return Encoder(*BASES[taught], runtime, taught, _digest(taught))
    name, revision, config = resolve(name, None)
    layers = next((config[key] for key in _DEPTHS if isinstance(config.get(key), int)), None)
    if layers is None:
        raise InputError(f"The encoder {name!r} is no language model that can be used here. Name another.")
    encoder = Encoder(name, revision, layers if layers <= 6 else layers * 3 // 4, runtime)
    if runtime == "onnx" and _is_light(config) and not _has_gpu():
        try:
            _model(encoder)
            return encoder
        except MissingFileError:
            if not find_spec("transformers"):  # which also reads older kinds of file
                raise
    _model(encoder := replace(encoder, runtime="torch"))
    return encoder


def successor(encoder: Encoder) -> Encoder:
    """The encoder that reads for an earlier result's. If it is another, that result's centers are no use."""
    if encoder.taught:
        return replace(choose_encoder(None, encoder.taught), runtime=encoder.runtime)
    if encoder.runtime != "corpus" and not encoder.revision:
        return choose_encoder(None, encoder.name)
    if encoder.runtime != "corpus" and resolve(encoder.name, encoder.revision)[1] != encoder.revision:
        raise StateError(
            f"The model in {encoder.name} has changed since these meanings were found. Put the earlier model "
            "back, or find the meanings again with `ise meanings NAME --all --replace`."
        )
    return encoder


@cache
def _digest(taught: str) -> str:
    return hashlib.sha256((WEIGHTS / f"{taught}.safetensors").read_bytes()).hexdigest()[:16]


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
def _model(encoder: Encoder) -> Model:
    about = encoder.name, encoder.revision, encoder.layer, encoder.adapter
    if encoder.runtime == "torch":
        from ise_graph.meaning.encoders.full import FullModel

        return FullModel(*about)
    from ise_graph.meaning.encoders.light import LightModel

    return LightModel(*about, encoder.weights)
