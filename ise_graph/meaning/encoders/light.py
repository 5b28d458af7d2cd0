"""A model of the BERT family, run in 8 bits on the CPU."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ise_graph.meaning.encoders.fetching import WEIGHTS, fetch
from ise_graph.meaning.encoders.model import Model, read_adapter
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, ResourceError, StateError
from ise_graph.runtime.files import replacing_folder
from ise_graph.runtime.machine import cache_folder

_FORMAT = 3  # of the converted files
_PROVIDERS = ["CPUExecutionProvider"]
_SLOWER = ["SkipLayerNormFusion"]  # than the two steps that it joins


class LightModel(Model):
    def __init__(self, name: str, revision: str, layer: int, adapter: Path | None, digest: str) -> None:
        self.adapter = read_adapter(adapter)
        folder = cache_folder() / "encoders" / f"{revision}{digest}-{layer}-{_FORMAT}"
        if not folder.exists():
            self._convert(name, revision, layer, folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch a thread scales better
        try:
            self._session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, _PROVIDERS, disabled_optimizers=_SLOWER
            )
            self._words, self._places = np.load(folder / "words.npy", "r"), np.load(folder / "places.npy")
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:
            raise StateError(
                f"The converted encoder is damaged. Delete {folder} to have it made again."
            ) from error
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(len(self._places))

    def states(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        return self._session.run(None, {"pieces": self._words[ids] + self._places[: ids.shape[1]]})[0]

    def _convert(self, name: str, revision: str, layer: int, folder: Path) -> None:
        from ise_graph.meaning.encoders.conversion import convert

        config, tokenizer, weights = (
            fetch(name, revision, f) for f in ("config.json", "tokenizer.json", WEIGHTS)
        )
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")), progress.task("Converting the encoder to 8 bits"):
                if not folder.exists():
                    with replacing_folder(folder) as new:
                        Tokenizer.from_file(str(shutil.copyfile(tokenizer, new / "tokenizer.json")))
                        convert(weights, json.loads(config.read_bytes()), layer, self.adapter, new)
        except OSError as error:
            raise ResourceError(
                f"The encoder cannot be kept in {folder.parent} ({error.strerror}). Set ISE_CACHE to a "
                "folder that you can write to and that has room."
            ) from error
        except Exception as error:  # safetensors and tokenizers raise nothing more particular
            raise InputError(
                f"The files of the encoder {name!r} are damaged or do not fit its config.json ({error}). "
                f"Replace those in {weights.parent}, or name another encoder."
            ) from error
