"""A frozen BERT with a change of low rank to each matrix, and a projection of its last state."""

import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from ise_graph.meaning.encoders.conversion import BERT, DISTILBERT, plain_name

# A processor without instructions for bfloat16 is many times slower in it.
_FAST = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_MAPS = {"attend": ["query", "key", "value"], "mix": ["mix"], "widen": ["widen"], "narrow": ["narrow"]}


class _Adapted(torch.autograd.Function):
    """One product with the changed matrix, and no gradient of that matrix's size."""

    @staticmethod
    def forward(context, state, weight, bias, down, up):
        down, up = down.to(_FAST), up.to(_FAST)
        changed = torch.addmm(weight, up, down)
        context.save_for_backward(state, changed, down, up)
        return functional.linear(state, changed, bias.to(_FAST))

    @staticmethod
    def backward(context, slope):
        state, changed, down, up = context.saved_tensors
        of_down, of_up = (slope @ up).T @ state, slope.T @ (state @ down.T)
        return slope @ changed, None, slope.sum(0).float(), of_down.float(), of_up.float()


class _Linear(nn.Module):
    def __init__(self, tensors, names, rank):
        super().__init__()
        self.names = names
        self.weight = torch.cat([tensors[f"{name}.weight"] for name in names]).to(_FAST)
        self.bias = nn.Parameter(torch.cat([tensors[f"{name}.bias"] for name in names]))
        self.down = nn.Parameter(torch.randn(rank, self.weight.shape[1]) / self.weight.shape[1] ** 0.5)
        self.up = nn.Parameter(torch.zeros(len(self.weight), rank))

    def forward(self, state):
        if not self.up.requires_grad:
            return functional.linear(state, self.weight, self.bias.to(_FAST))
        return _Adapted.apply(state, self.weight, self.bias, self.down, self.up)

    def shipped(self):
        biases, ups = (part.chunk(len(self.names)) for part in (self.bias, self.up))
        for name, bias, up in zip(self.names, biases, ups, strict=True):
            yield from {f"{name}.bias": bias, f"{name}.up": up, f"{name}.down": self.down}.items()


class _Norm(nn.Module):
    def __init__(self, tensors, name):
        super().__init__()
        self.name = name
        self.weight, self.bias = (nn.Parameter(tensors[f"{name}.{p}"].clone()) for p in ("weight", "bias"))

    def forward(self, state):
        return functional.layer_norm(state, self.weight.shape, self.weight, self.bias, 1e-12)

    def shipped(self):
        return {f"{self.name}.weight": self.weight, f"{self.name}.bias": self.bias}.items()


class Adapter(nn.Module):
    """Its lowest ``frozen`` layers stay as they are, which saves most of their time."""

    def __init__(self, name, revision, layers, frozen=0, rank=1, size=1):
        super().__init__()
        config, tokenizer, weights = (
            hf_hub_download(name, file, revision=revision)
            for file in ("config.json", "tokenizer.json", "model.safetensors")
        )
        config = json.loads(Path(config).read_text())
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        named = DISTILBERT if config["model_type"] == "distilbert" else BERT
        tensors = {plain_name(key, config["model_type"]): own for key, own in load_file(weights).items()}
        self.tokenizer = Tokenizer.from_file(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(160)
        self.words = tensors["embeddings.word_embeddings.weight"]
        self.places = tensors["embeddings.position_embeddings.weight"]
        self.places = self.places + tensors.get("embeddings.token_type_embeddings.weight", [0])[0]
        self.first = _Norm(tensors, "embeddings.LayerNorm").requires_grad_(False)
        self.layers = nn.ModuleList()
        for layer in range(layers):
            at = {part: f"{named['layer']}.{layer}.{path}" for part, path in named.items()}
            parts = {part: _Linear(tensors, [at[own] for own in maps], rank) for part, maps in _MAPS.items()}
            parts |= {part: _Norm(tensors, at[f"{part}_norm"]) for part in ("first", "second")}
            self.layers.append(nn.ModuleDict(parts).requires_grad_(layer >= frozen))
        self.projection = nn.Linear(self.words.shape[1], size)

    def forward(self, passages, targets):
        """The mean last state of each target, which is (its passage's row, first piece, last piece + 1)."""
        count, length = len(passages), max(map(len, passages))
        ids = torch.tensor([pieces + [0] * (length - len(pieces)) for pieces in passages])
        real = (torch.arange(length) < torch.tensor(list(map(len, passages)))[:, None])[:, None, None]
        state = self.first((self.words[ids] + self.places[:length]).flatten(0, 1).to(_FAST))
        places = [row * length + place for row, first, last in targets for place in range(first, last)]
        for layer in self.layers:
            views = layer["attend"](state).view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(*views.float(), real).to(_FAST)
            attended = attended.transpose(1, 2).reshape(state.shape)
            if layer is self.layers[-1]:
                state, attended = state[places], attended[places]
            state = layer["first"](state + layer["mix"](attended))
            state = layer["second"](state + layer["narrow"](functional.gelu(layer["widen"](state))))
        widths = torch.tensor([last - first for _, first, last in targets])
        sums = torch.zeros(len(targets), state.shape[1])
        return sums.index_add(0, torch.repeat_interleave(widths), state.float()) / widths[:, None]

    def vectors(self, passages, targets):
        return functional.normalize(self.projection(self(passages, targets)))

    def shipped(self):
        """The tensors that go into the package, under the base model's names."""
        parts = [
            part for part in self.modules() if isinstance(part, _Linear | _Norm) and part.bias.requires_grad
        ]
        tensors = dict(pair for part in parts for pair in part.shipped())
        tensors |= {"projection.weight": self.projection.weight, "projection.bias": self.projection.bias}
        return {name: tensor.detach().half().contiguous().clone() for name, tensor in tensors.items()}
