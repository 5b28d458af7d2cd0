"""The data folder, and a cache of what is slow to make from it."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ise_graph as ise

VALIDATION_SHARE = 0.3
ALL_WORDS = "unstopped"  # in place of a preset: `paper` with stop_words="none"


@dataclass(frozen=True)
class Workspace:
    data: Path
    cache: Path
    validation: bool = False

    def kept(self, name, make):
        """What ``make`` returned the first time that ``name`` was asked for."""
        path = self.path(f"{name}.pickle")
        if path.exists():
            return pickle.loads(path.read_bytes())
        value = make()
        self.write(path, pickle.dumps(value))
        return value

    def path(self, name):
        return self.cache / ("validation" if self.validation else "test") / name

    def write(self, path, content):
        """A run that is cut short leaves no half-written file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(content)
        partial.replace(path)

    def corpus(self, name, part, preset, tokenizer=None):
        path = self.data / name / f"{part}.jsonl.xz"
        rules = {"preset": "paper", "stop_words": "none"} if preset == ALL_WORDS else {"preset": preset}
        rules = {"preset": rules["preset"], "tokenizer": tokenizer} if tokenizer else rules
        return self.kept(f"corpora/{name}-{part}-{preset}", lambda: ise.read(path, **rules))

    def split(self, name, preset):
        """The training and test corpora, or for validation two parts of the training split."""
        train = self.corpus(name, "train", preset)
        if not self.validation:
            return train, self.corpus(name, "test", preset, train.tokenizer)
        labels = np.array([document.label for document in train.documents])
        if name == "20ng":  # the latest posts, as in the test split: a random part would share its threads
            order = np.array([int(document.id.rpartition("/")[2]) for document in train.documents])
        else:
            order = np.random.default_rng(0).permutation(len(train))
        held = np.zeros(len(train), bool)
        for label in set(labels):
            ranks = order[labels == label]
            held[labels == label] = ranks > np.quantile(ranks, 1 - VALIDATION_SHARE)
        return train.select(np.flatnonzero(~held)), train.select(np.flatnonzero(held))
