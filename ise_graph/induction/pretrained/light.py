"""A model of the BERT family, run in 8 bits on the CPU."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import platformdirs
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ise_graph.induction.passages import Passage
from ise_graph.induction.pretrained.fetching import WEIGHTS, fetch
from ise_graph.runtime import progress
from ise_graph.runtime.files import replacing_folder

_FORMAT = 1  # of the converted files
_BATCH_PIECES = 256


class LightModel:
    def __init__(self, name: str, revision: str, layer: int) -> None:
        folder = _converted(name, revision, layer)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._words, self._places = np.load(folder / "words.npy", "r"), np.load(folder / "places.npy")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch a thread scales better
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def encode(self, passages: Sequence[Passage], threads: int) -> NDArray[np.float32]:
        """For each mention, the mean vector of its pieces."""
        mentions: dict[str, list[int]] = defaultdict(list)
        for row, passage in enumerate(passages):
            mentions[passage.text].append(row)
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

    def _pieces(self, text: str, special: bool) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=special, padding=None, truncation=None).ids

    def _span(self, passage: Passage, length: int) -> range:
        """The mention's pieces come after one special piece and those of the text before it."""
        first = min(1 + len(self._pieces(passage.text[: passage.start].rstrip(), False)), length - 1)
        return range(
            first, min(max(1 + len(self._pieces(passage.text[: passage.end], False)), first + 1), length)
        )


def _converted(name: str, revision: str, layer: int) -> Path:
    cache = os.environ.get("ISE_CACHE") or platformdirs.user_cache_path("ise-graph", False)
    folder = Path(cache).expanduser() / "encoders" / f"{revision}-{layer}-{_FORMAT}"
    if not folder.exists():
        from ise_graph.induction.pretrained.conversion import convert

        config, tokenizer, weights = (
            fetch(name, revision, f) for f in ("config.json", "tokenizer.json", WEIGHTS)
        )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), progress.task("Converting the encoder to 8 bits"):
            if not folder.exists():
                with replacing_folder(folder) as new:
                    (new / "tokenizer.json").write_bytes(tokenizer.read_bytes())
                    convert(weights, json.loads(config.read_bytes()), layer, new)
    return folder
