"""Any model that transformers can run, in float32, on a GPU if there is one. The light path is held to it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ise_graph.meaning.encoders.fetching import is_folder
from ise_graph.meaning.encoders.model import Model, adapted, read_adapter
from ise_graph.runtime.errors import InputError, import_extra

_MOST_PIECES = 512


class FullModel(Model):
    def __init__(self, name: str, revision: str, layer: int, adapter: Path | None) -> None:
        purpose = f"The encoder {name!r} does not run in 8 bits here, so it"
        torch, transformers = (import_extra(m, "transformers", purpose) for m in ("torch", "transformers"))
        self._torch, self._layer, self.adapter = torch, layer, read_adapter(adapter)
        options = {"revision": None if is_folder(name) else revision, "trust_remote_code": False}
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options).backend_tokenizer
            model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32, **options)
        except Exception as error:  # each architecture fails in its own way
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"The encoder {name!r} cannot be loaded: {reason} Name another one.") from error
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(_MOST_PIECES)
        for part, tensor in model.named_parameters():
            tensor.data = torch.from_numpy(adapted(part, tensor.detach().numpy(), self.adapter))
        model = model.get_encoder() if model.config.is_encoder_decoder else model
        self._model = model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()

    def states(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        with self._torch.inference_mode():
            pieces = self._torch.from_numpy(ids).to(self._model.device)
            return self._model(pieces, output_hidden_states=True).hidden_states[self._layer].cpu().numpy()
