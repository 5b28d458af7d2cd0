"""The words that a masked language model would put in a mention's place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import erf

from ise_graph.induction.pretrained.fetching import WEIGHTS, fetch
from ise_graph.induction.pretrained.pieces import Splitter

_COUNT = 100
_UNKNOWN = "[UNK]"
_LARGEST_VOCABULARY = 70_000  # a multilingual model has few whole words of any one language


def offers_substitutes(config: dict[str, Any]) -> bool:
    """Whether this is the kind of model for which substitutes were found to beat vectors."""
    masked = "DistilBertForMaskedLM" in (config.get("architectures") or ())
    return masked and config["n_layers"] <= 6 and config["vocab_size"] <= _LARGEST_VOCABULARY


class Head:
    def __init__(self, name: str, revision: str) -> None:
        from safetensors import safe_open

        self._splitter = Splitter(fetch(name, revision, "tokenizer.json"))
        with safe_open(fetch(name, revision, WEIGHTS), "np") as file:
            parts = [f"vocab_{p}.{kind}" for p in ("transform", "layer_norm") for kind in ("weight", "bias")]
            self._parts = [file.get_tensor(part).astype(np.float32) for part in parts]
            self._words = file.get_tensor("distilbert.embeddings.word_embeddings.weight").astype(
                np.float32, copy=False
            )
            last = max(name for name in file.keys() if name.endswith("output_layer_norm.bias"))  # noqa: SIM118
            self.center = file.get_tensor(last).astype(np.float32)  # what the last layer adds to every vector

    def is_whole(self, word: str) -> bool:
        """Whether the word is one piece. A part of a word has only other parts for substitutes."""
        pieces = self._splitter(word)
        return len(pieces) == 1 and pieces != self._splitter(_UNKNOWN)

    def substitutes(self, vectors: NDArray[np.floating]) -> NDArray[np.intp]:
        """For each vector of the last layer, the likeliest pieces, with no regard to how common they are."""
        weight, bias, gain, shift = self._parts
        states = vectors.astype(np.float32) @ weight.T + bias
        states *= (1 + erf(states / np.float32(np.sqrt(2)))) / 2
        states = (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)
        return np.argpartition((states * gain + shift) @ self._words.T, -_COUNT, axis=1)[:, -_COUNT:]
