"""The commands that faults strike, and what must hold after a fault and after the command is run again."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.runtime.errors import NotFoundError, StateError

wide = pytest.mark.skipif(not os.environ.get("ISE_TEST_ALL_FAULTS"), reason="set ISE_TEST_ALL_FAULTS=1")

# For each job, the statements after which it is stopped. CI uses the first.
TRAPS = {
    "run": ["load/co_occurs", "corpus/create", "changes/create_nodes", "publish/vectors", "runs/create"],
    "replace": ["load/rename", "load/co_occurs", "drop/relationships", "drop/nodes", "corpus/delete"],
    "rerun": ["load/rename", "publish/vectors", "load/co_occurs", "runs/create", "drop/nodes"],
    "compact": ["drop/light_edges", "corpus/update"],
    "compact-add": ["load/co_occurs", "changes/update_edges", "changes/create_nodes"],
    "add": [
        "changes/update_edges",
        "runs/write_chunks",
        "changes/create_nodes",
        "load/co_occurs",
        "drop/nodes",
    ],
    "remove": ["changes/delete_edges", "changes/update_nodes"],
    "train": ["publish/vectors"],  # it is struck before that, while it computes
    "publish": ["publish/vectors", "publish/label", "runs/write_chunks", "runs/create", "publish/copy"],
    "drop": ["drop/relationships", "runs/delete_chunks", "drop/nodes"],
}
VECTORS = """
MATCH (c:IseCorpus {name: $corpus}), (s:IseSense {corpus: $corpus})
RETURN s.word AS word, s.identity AS identity, s[c.slot] AS vector
"""
_SIZE, _SAMPLES, _LONG_SAMPLES = 8, 5_000, 15_000_000
_PATIENCE_SECONDS = 300


def documents(ids, seed):
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{number}" for number in random.zipf(1.3, 25) % 300) for _ in ids]
    return pd.DataFrame(
        {"id": [f"d{id}" for id in ids], "text": texts, "label": random.choice(["a", "b"], len(ids))}
    )


def recognized(table):
    return ise.recognize(ise.read(table, text="text", label="label", id="id", stop_words="none"))


def wait_until(condition, seconds=_PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Job:
    """One command on a corpus of its own, which is loaded and published unless the command does that."""

    def __init__(self, kind, db, name, folder):
        self.kind, self.name, self._log = kind, name, folder / f"{name}.log"
        first, more, file = documents(range(30), 0), documents(range(25, 40), 1), folder / f"{name}.csv"
        (first if kind == "run" else more).to_csv(file, index=False)
        load = [file, "--name", name, "--stop-words", "none"]
        self._samples = _LONG_SAMPLES if kind == "train" else _SAMPLES
        training = ["--vector-size", _SIZE, "--samples", self._samples, "--seed", 2, "--workers", 1]
        arguments, self._documents = {
            "run": (["run", *load, *training], first),
            "replace": (["load", *load, "--replace"], more),
            "rerun": (["run", *load, *training, "--replace", "--compact"], more),
            "compact": (["compact", name], first),
            "compact-add": (["add", name, file], pd.concat([first[:25], more])),
            "add": (["add", name, file], pd.concat([first[:25], more])),
            "remove": (["remove", name, *first["id"][20:]], first[:20]),
            "train": (["embed", name, *training], first),
            "publish": (["embed", name, *training], first),
            "drop": (["drop", name, "--yes"], None),
        }[kind]
        self.arguments, self._old = list(map(str, arguments)), None
        if kind != "run":
            graph = db.load(name, recognized(first), compact=kind == "compact-add")
            self._old = ise.train(graph.export(), vector_size=_SIZE, samples=_SAMPLES, workers=1)
            graph.publish(self._old)

    def start(self, proxy, address):
        """Run the command as a process of its own, through the proxy."""
        self.proxy = proxy
        login = {
            "NEO4J_URI": proxy.uri,
            "NEO4J_USERNAME": address.username,
            "NEO4J_PASSWORD": address.password,
        }
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "ise_graph", *self.arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | login,
            )

    def wait_until_under_way(self):
        def stopped():
            assert self.process.poll() is None, self._log.read_text()
            return self.proxy.trapped.is_set()

        if self.kind != "train":
            wait_until(stopped)
            return
        wait_until(lambda: stopped() or self.proxy.saw(b"(s)-[r:HAS_IDENTITY]->(t)"))  # the export's last
        exported = self.process.cpu_times().user
        wait_until(lambda: stopped() or self.process.cpu_times().user > exported + 0.3)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        self.proxy.close()

    def outcome(self):
        """The exit code and the output of the process, once it has ended without a traceback."""
        code, output = self.process.wait(_PATIENCE_SECONDS), self._log.read_text()
        assert "Traceback" not in output, output
        return code, output

    def assert_vectors_are_whole(self, db):
        """Every sense has the vector of one run, or readers are told that the corpus is not there."""
        try:
            published = db.graph(self.name).embedding()
        except (NotFoundError, StateError):
            assert self.kind in ("run", "replace", "drop")
            return
        if published.training["seed"] == 1:
            assert np.array_equal(published.vectors, self._old.vectors)
        senses = published.vocabulary.table()[["word", "identity"]].itertuples(index=False, name=None)
        expected = dict(zip(senses, published.vectors.tolist(), strict=True))
        for word, identity, vector in db.query(VECTORS, corpus=self.name).itertuples(index=False):
            assert vector == expected.get((word, identity))
        assert len(db.graph(self.name).most_similar("w1", "a", topn=3)) == 3

    def assert_finished_by_running_again(self, db):
        assert run(self.arguments) == 0
        self.assert_finished(db)

    def assert_finished(self, db):
        left = db.query(
            "MATCH (n) WHERE coalesce(n.corpus, n.name) IN [$name, '~' + $name, '~~' + $name] "
            "RETURN DISTINCT coalesce(n.corpus, n.name) AS name, n:IseLock|IseMarker AS lock",
            name=self.name,
        )
        assert left.to_numpy().tolist() == ([] if self.kind == "drop" else [[self.name, False]])
        if self.kind == "drop":
            return
        graph, network = db.graph(self.name), ise.build_network(recognized(self._documents))
        assert graph.export() == network
        assert graph.check().to_dict("records") == []
        if self.kind in ("run", "rerun", "publish"):
            fresh = ise.train(network, vector_size=_SIZE, samples=self._samples, seed=2)
            assert np.array_equal(graph.embedding().vectors, fresh.vectors)
        elif self.kind == "train":
            assert graph.embedding().training["samples"] == self._samples
