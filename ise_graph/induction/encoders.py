"""Which encoder turns mentions into vectors, and the record from which it is opened again."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.passages import Passage
from ise_graph.induction.pretrained.fetching import resolve
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, IseError, StateError
from ise_graph.runtime.spreading import current_cluster, spread
from ise_graph.text.corpus import Corpus

_ENGLISH = "distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be"
_MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased", "45c032ab32cc946ad88a166f7cb282f58c753c2e"
_PIECE = 512  # mentions in one task


@dataclass(frozen=True)
class Encoder:
    """``name`` is a model on the hub, a folder, or "corpus"; ``runtime`` is "onnx", "torch" or "corpus"."""

    name: str = "corpus"
    revision: str = ""
    layer: int = 0
    runtime: str = "corpus"

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:7]}" if self.revision else self.name

    @property
    def record(self) -> dict[str, Any]:
        """JSON values for ``open_encoder``."""
        return asdict(self)

    def encode(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """A pretrained model's vector for each mention. Mentions of one passage should be neighbors."""
        run = partial(_encode, self, 1 if current_cluster() else joblib.cpu_count())
        pieces = (passages[first : first + _PIECE] for first in range(0, len(passages), _PIECE))
        return np.concatenate(list(spread(run, pieces)))


def choose_encoder(corpus: Corpus, name: str | os.PathLike[str] | Encoder | None = None) -> Encoder:
    """The named encoder, ready for use. With no name, the language's model or, failing that, "corpus"."""
    if isinstance(name, Encoder):
        return name
    if name is None:
        try:
            return _pretrained(*(_ENGLISH if corpus.tokenizer.language == "en" else _MULTILINGUAL))
        except IseError as error:
            progress.log.warning(
                f"{str(error).split('. ')[0]}. Using the corpus's own vectors (encoder 'corpus')."
            )
            return Encoder()
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"encoder must be a model's name on the hub, a folder or 'corpus', not {name!r}.")
    return Encoder() if name == "corpus" else _pretrained(os.fspath(name), None)


def open_encoder(record: Mapping[str, Any]) -> Encoder:
    """The very encoder of an earlier result. It never falls back."""
    encoder = Encoder(**record)
    if encoder.runtime != "corpus" and resolve(encoder.name, encoder.revision)[1] != encoder.revision:
        raise StateError(
            f"The model in {encoder.name} has changed since these meanings were found. Put the earlier model "
            "back, or find the meanings again."
        )
    return encoder


def _pretrained(name: str, revision: str | None) -> Encoder:
    name, revision, config = resolve(name, revision)
    layers = config.get("num_hidden_layers") or config["n_layers"]
    encoder = Encoder(name, revision, layers if layers <= 6 else layers * 3 // 4, "onnx")
    _model(encoder)
    return encoder


@lru_cache(2)
def _model(encoder: Encoder) -> Any:
    from ise_graph.induction.pretrained.light import LightModel

    return LightModel(encoder.name, encoder.revision, encoder.layer)


def _encode(encoder: Encoder, threads: int, passages: Sequence[Passage]) -> NDArray[np.float32]:
    return _model(encoder).encode(passages, threads)
