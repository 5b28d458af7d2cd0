"""A model of the BERT family, run in 8 bits on the CPU."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray

from ise_graph.induction.passages import Passage, by_text
from ise_graph.induction.pretrained.fetching import WEIGHTS, fetch
from ise_graph.induction.pretrained.pieces import Splitter
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, ResourceError, StateError
from ise_graph.runtime.files import replacing_folder
from ise_graph.runtime.machine import cache_folder

_FORMAT = 1  # of the converted files
_BATCH_PIECES = 256
_PROVIDERS = ["CPUExecutionProvider"]


class LightModel:
    def __init__(self, name: str, revision: str, layer: int) -> None:
        folder = _converted(name, revision, layer)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch a thread scales better
        try:
            self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, _PROVIDERS)
            self._words, self._places = np.load(folder / "words.npy", "r"), np.load(folder / "places.npy")
            self._pieces = Splitter(folder / "tokenizer.json")
        except Exception as error:
            raise StateError(
                f"The converted encoder is damaged. Delete {folder} to have it made again."
            ) from error

    def encode(self, passages: Sequence[Passage], threads: int) -> NDArray[np.float32]:
        """For each mention, the mean vector of its pieces."""
        mentions = by_text(passages)
        pieces = {text: self._pieces(text, True)[: len(self._places)] for text in mentions}
        by_length: dict[int, list[str]] = defaultdict(list)
        for text, ids in pieces.items():
            by_length[len(ids)].append(text)
        vectors = np.empty((len(passages), self._places.shape[1]), np.float32)

        def run(texts: list[str]) -> None:
            ids = np.array([pieces[text] for text in texts])
            spans = {row: self._span(passages[row], ids.shape[1]) for t in texts for row in mentions[t]}
            wanted = [[place for row in mentions[text] for place in spans[row]] for text in texts]
            targets = np.zeros((len(texts), max(map(len, wanted)), 1), np.int64)
            for line, places in zip(targets, wanted, strict=True):
                line[: len(places), 0] = places
            inputs = {"pieces": self._words[ids] + self._places[: ids.shape[1]], "targets": targets}
            for text, states in zip(texts, self._session.run(None, inputs)[0], strict=True):
                for row in mentions[text]:
                    vectors[row], states = states[: len(spans[row])].mean(axis=0), states[len(spans[row]) :]

        batches = [
            texts[first : first + size]
            for length, texts in by_length.items()
            for size in [_BATCH_PIECES // length + 1]
            for first in range(0, len(texts), size)
        ]
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, batches))
        return vectors

    def look_up(self, texts: Sequence[str]) -> tuple[NDArray[np.floating], list[list[int]]]:
        """The vectors that all pieces have before the first layer, and each text's rows among them."""
        return np.asarray(self._words), [self._pieces(text) for text in texts]

    def _span(self, passage: Passage, length: int) -> range:
        """The mention's pieces come after one special piece and those of the text before it."""
        first = min(1 + len(self._pieces(passage.text[: passage.start].rstrip())), length - 1)
        return range(first, min(max(1 + len(self._pieces(passage.text[: passage.end])), first + 1), length))


def _converted(name: str, revision: str, layer: int) -> Path:
    folder = cache_folder() / "encoders" / f"{revision}-{layer}-{_FORMAT}"
    if folder.exists():
        return folder
    from ise_graph.induction.pretrained.conversion import convert

    config, tokenizer, weights = (
        fetch(name, revision, f) for f in ("config.json", "tokenizer.json", WEIGHTS)
    )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), progress.task("Converting the encoder to 8 bits"):
            if not folder.exists():
                with replacing_folder(folder) as new:
                    Splitter(Path(shutil.copyfile(tokenizer, new / "tokenizer.json")))
                    convert(weights, json.loads(config.read_bytes()), layer, new)
    except OSError as error:
        raise ResourceError(
            f"The encoder cannot be kept in {folder.parent} ({error.strerror}). Set ISE_CACHE to a folder "
            "that you can write to and that has room."
        ) from error
    except Exception as error:  # safetensors and tokenizers raise nothing more particular
        raise InputError(
            f"The files of the encoder {name!r} are damaged or do not fit its config.json ({error}). "
            f"Replace those in {weights.parent}, or name another encoder."
        ) from error
    return folder
