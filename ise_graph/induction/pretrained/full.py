"""Any model that transformers can run, in float32, on a GPU if there is one. The light path is held to it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.passages import Passage, by_text
from ise_graph.induction.pretrained.fetching import is_folder
from ise_graph.runtime.errors import InputError, import_extra

_BATCH = 32  # passages
_MOST_PIECES = 512


class FullModel:
    def __init__(self, name: str, revision: str, layer: int) -> None:
        purpose = f"The encoder {name!r} does not run in 8 bits here, so it"
        torch, transformers = (import_extra(m, "transformers", purpose) for m in ("torch", "transformers"))
        self._torch, self._layer = torch, layer
        options = {"revision": None if is_folder(name) else revision, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
            model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32, **options)
        except Exception as error:  # each architecture fails in its own way
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"The encoder {name!r} cannot be loaded: {reason} Name another one.") from error
        model = model.get_encoder() if model.config.is_encoder_decoder else model
        self._model = model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._tokenizer.padding_side = "right"

    def encode(self, passages: Sequence[Passage], threads: int) -> NDArray[np.float32]:
        """For each mention, the mean vector of its pieces. torch chooses its own threads."""
        mentions = by_text(passages)
        texts, vectors = sorted(mentions, key=len), {}
        for first in range(0, len(texts), _BATCH):
            batch = texts[first : first + _BATCH]
            pieces = self._tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=_MOST_PIECES,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets = pieces.pop("offset_mapping").numpy()
            with self._torch.inference_mode():
                output = self._model(**pieces.to(self._model.device), output_hidden_states=True)
            layer = output.hidden_states[self._layer].cpu().numpy()
            for text, spans, states in zip(batch, offsets, layer, strict=True):
                for row in mentions[text]:
                    inside = (spans[:, 0] < passages[row].end) & (spans[:, 1] > passages[row].start)
                    vectors[row] = states[inside if inside.any() else [0]].mean(axis=0)
        return np.array([vectors[row] for row in range(len(passages))])

    def look_up(self, texts: Sequence[str]) -> tuple[NDArray[np.floating], list[list[int]]]:
        """The vectors that all pieces have before the first layer, and each text's rows among them."""
        table = self._model.get_input_embeddings().weight.detach().cpu().numpy()
        return table, self._tokenizer(list(texts), add_special_tokens=False)["input_ids"]
