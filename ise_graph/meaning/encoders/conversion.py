"""Turn a checkpoint of the BERT family into an ONNX graph with 8-bit matrices, without torch.

The graph takes ``pieces``, the summed input embeddings of passages of one length. Every row is quantized
by its own scale, so a vector does not depend on what else is in the batch.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (gives numpy the type bfloat16, in which many models come)
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors import safe_open

from ise_graph.meaning.encoders.model import adapted

# Processors without VNNI add two products in 16 bits, which 255 * 63 * 2 just fits.
_WEIGHT_RANGE = 63

BERT = {
    "layer": "encoder.layer",
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}
DISTILBERT = {
    "layer": "transformer.layer",
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "mix": "attention.out_lin",
    "first_norm": "sa_layer_norm",
    "widen": "ffn.lin1",
    "narrow": "ffn.lin2",
    "second_norm": "output_layer_norm",
}


def convert(
    weights: Path, config: Mapping[str, Any], layers: int, adapter: Mapping[str, Any], folder: Path
) -> None:
    """Write the first ``layers`` layers to model.onnx, and the embeddings to words.npy and places.npy."""
    with safe_open(weights, "np") as file:
        names = {plain_name(name, config["model_type"]): name for name in file.keys()}  # noqa: SIM118

        def tensor(name: str) -> NDArray[np.float32]:
            return adapted(name, file.get_tensor(names[name]).astype(np.float32, copy=False), adapter)

        places = tensor("embeddings.position_embeddings.weight")
        if "embeddings.token_type_embeddings.weight" in names:
            places = places + tensor("embeddings.token_type_embeddings.weight")[0]
        if config["model_type"] not in ("bert", "distilbert"):  # RoBERTa counts from after its padding
            places = places[config["pad_token_id"] + 1 :]
        np.save(folder / "places.npy", places)
        np.save(folder / "words.npy", tensor("embeddings.word_embeddings.weight").astype(np.float16))
        save_model(_Builder(tensor, config, places.shape[1]).model(layers), folder / "model.onnx")


def plain_name(name: str, model_type: str) -> str:
    name = name.removeprefix(f"{model_type}.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


class _Builder:
    def __init__(
        self, tensor: Callable[[str], NDArray[np.float32]], config: Mapping[str, Any], width: int
    ) -> None:
        self._tensor, self._width = tensor, width
        self._parts = DISTILBERT if config["model_type"] == "distilbert" else BERT
        # RoBERTa's states have a few huge dimensions, beside which 8 bits would lose the others.
        self._even = config["model_type"] in ("bert", "distilbert")
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self, layers: int) -> Any:
        state = self._node("LayerNormalization", "pieces", *self._pair("embeddings.LayerNorm"), **self._eps)
        for layer in range(layers):
            state = self._layer(state, f"{self._parts['layer']}.{layer}.")
        given, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "length", self._width])
            for name in ("pieces", state)
        )
        graph = helper.make_graph(self._nodes, "encoder", [given], [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _layer(self, state: str, prefix: str) -> str:
        name = {part: prefix + path for part, path in self._parts.items()}
        rounded = self._round(state) if self._even else state
        views = [self._linear(rounded, name[part]) for part in ("query", "key", "value")]
        attended = self._node("com.microsoft.MultiHeadAttention", *views, num_heads=self._heads)
        state = self._norm(self._linear(self._round(attended), name["mix"]), state, name["first_norm"])
        rounded = self._round(state) if self._even else state
        wide = self._node("com.microsoft.Gelu", self._linear(rounded, name["widen"]))
        return self._norm(self._linear(self._round(wide), name["narrow"]), state, name["second_norm"])

    def _round(self, state: str) -> tuple[str, str]:
        """Each row in 8 bits, and its scale."""
        high, low = (self._node(kind, state, axes=[-1]) for kind in ("ReduceMax", "ReduceMin"))
        scale = self._node("Max", high, self._node("Neg", low), np.float32(1e-6))
        unit = self._node("Mul", state, self._node("Reciprocal", scale))
        return self._node("QuantizeLinear", unit, np.float32(1 / 127), np.uint8(128)), scale

    def _linear(self, rounded: tuple[str, str] | str, name: str) -> str:
        weight, bias = self._pair(name)
        if isinstance(rounded, str):
            return self._node("Add", self._node("MatMul", rounded, weight.T), bias)
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_WEIGHT_RANGE)
        small = np.rint(weight.T / steps).astype(np.int8)
        product = self._node(
            "com.microsoft.MatMulIntegerToFloat", rounded[0], small, np.float32(1 / 127), steps, np.uint8(128)
        )
        return self._node("Add", self._node("Mul", product, rounded[1]), bias)

    def _norm(self, change: str, state: str, name: str) -> str:
        return self._node(
            "LayerNormalization", self._node("Add", change, state), *self._pair(name), **self._eps
        )

    @property
    def _eps(self) -> dict[str, float]:
        return {"epsilon": self._epsilon}

    def _pair(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operation on earlier results, given by name, and arrays. Returns its result's name."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        domain, _, kind = operator.rpartition(".")
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name
