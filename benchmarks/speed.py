"""Each stage's time and peak memory in the whole job, from no server to queryable vectors.

    python benchmarks/speed.py DATA [20ng] [tenth] [wikipedia] [--rivals] [--epochs N] [--iterations N]

DATA holds 20ng/train.jsonl.xz and wikipedia/docs.jsonl.xz. Each job has a process and a throwaway local
server of its own. --rivals adds gensim and, if it is installed, fastText.
"""

import argparse
import importlib.util
import json
import logging
import lzma
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

import ise_graph as ise
from ise_graph.graph.database import connect_on_first_use
from ise_graph.runtime.machine import MB
from ise_graph.server import LocalServer
from ise_graph.store import sizing

WORKERS = 2
TOPICS = {"identity": "topic", "min_count": 10}
JOBS = {
    "20ng": {"file": "20ng/train.jsonl.xz", "share": 1, "identity": "category", "min_count": 2},
    "tenth": {"file": "wikipedia/docs.jsonl.xz", "share": 10, **TOPICS},
    "wikipedia": {"file": "wikipedia/docs.jsonl.xz", "share": 1, **TOPICS},
}


class Meter:
    """Prints a line a stage. Processor time counts this process and the Java that it starts."""

    def __init__(self):
        self.seconds, self.processor = {}, {}
        self._client, self._peaks = psutil.Process(), [0, 0]
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def stage(self, name):
        self._peaks = [self._client.memory_info().rss, 0]
        started, used = time.perf_counter(), self._used()
        yield
        self.seconds[name], self.processor[name] = time.perf_counter() - started, self._used() - used
        client, server = (peak // MB for peak in self._peaks)
        print(
            f"{name:34}{self.seconds[name]:9.1f}{self.processor[name]:13.1f}{client:11,}{server:10,}",
            flush=True,
        )

    def add_up(self):
        self.whole = sum(self.seconds.values()), sum(self.processor.values())
        print(f"{'whole job':34}{self.whole[0]:9.1f}{self.whole[1]:13.1f}")

    def _used(self):
        return sum(sum(process.cpu_times()[:4]) for process in (self._client, *self._client.children()))

    def _watch(self):
        while True:
            with suppress(psutil.Error):
                java = sum(child.memory_info().rss for child in self._client.children())
                self._peaks = list(map(max, self._peaks, (self._client.memory_info().rss, java)))
            time.sleep(0.2)


def whole_job(meter, file, job, iterations):
    """The stages of `ise run`. Returns the corpus."""
    with meter.stage("read"):
        corpus = ise.read(file, text="text", id="id")
    with meter.stage("identities"):
        topics = {"topics": 50, "iterations": iterations} if job["identity"] == "topic" else {}
        labeled = ise.recognize(corpus, job["identity"], **topics)
    with connect_on_first_use() as db:
        with meter.stage("network, load and start Neo4j"):
            graph = db.load("speed", labeled, min_count=job["min_count"])
        with meter.stage("export"):
            exported = graph.export()
        with meter.stage("train"):
            embedding = ise.train(exported, workers=WORKERS)
        with meter.stage("publish"):
            graph.publish(embedding)
        meter.add_up()

        fingerprint, edges, samples = (
            exported.fingerprint,
            exported.sense_context.nnz,
            embedding.training["samples"],
        )
        del exported, embedding
        print(f"{edges:,} edges, {samples:,} samples", flush=True)
        with meter.stage("network alone, in memory"):
            network = ise.build_network(labeled, min_count=job["min_count"])
        if network.fingerprint != fingerprint:
            raise SystemExit("The export differs from the network.")
        disk = sum(file.stat().st_size for file in LocalServer().home.rglob("*") if file.is_file())
        with meter.stage("drop"):
            db.drop("speed")
    expected = sizing.estimate(labeled, min_count=job["min_count"])
    print(f"{expected.tokens:,} tokens, {expected.senses:,} senses, {disk // MB:,} MB on disk; {expected}")
    return corpus


def rivals(meter, file, corpus, min_count, epochs):
    """Skip-gram on the same tokens, with no subsampling, as ours has none."""
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    with meter.stage("gensim: read"), lzma.open(file) if file.suffix == ".xz" else file.open() as lines:
        for line in lines:
            simple_preprocess(json.loads(line)["text"])
    words = np.array(corpus.words, object)
    documents = [words[tokens].tolist() for tokens in np.split(corpus.tokens, corpus.offsets[1:-1])]
    # gensim cuts a longer text short.
    texts = [document[at : at + 10_000] for document in documents for at in range(0, len(document), 10_000)]

    model = Word2Vec(sg=1, window=5, min_count=min_count, sample=0, shrink_windows=False, workers=WORKERS)
    model.build_vocab(texts)
    with meter.stage(name := f"gensim: train, epochs={epochs}"):
        model.train(texts, total_examples=len(texts), epochs=epochs)
    print(
        f"The whole job took {meter.whole[0] / meter.seconds[name]:.2f} times as long as gensim's training."
    )

    if importlib.util.find_spec("fasttext"):
        lines = LocalServer().home / "tokens.txt"
        lines.write_text("".join(" ".join(text) + "\n" for text in texts), "utf-8")
        # On fewer than ten threads fastText leaves part of its matrix unset, and may stop at a NaN there.
        # This makes glibc hand a new process zeroed memory.
        os.environ["MALLOC_PERTURB_"] = "255"
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(train_fasttext, lines, min_count, epochs).result()


def train_fasttext(lines, min_count, epochs):
    """Without subwords. Its window shrinks at random, so it trains on about 60% of gensim's pairs."""
    import fasttext

    with Meter().stage(f"fastText: train, epochs={epochs}"):
        fasttext.train_unsupervised(
            str(lines), epoch=epochs, minCount=min_count, t=1.0, maxn=0, thread=WORKERS, verbose=0
        )


def measure(name, options):
    """Returns the whole job's seconds and processor seconds."""
    logging.basicConfig(format="    %(message)s", stream=sys.stderr)
    logging.getLogger("ise_graph").setLevel(logging.INFO)
    job, file = JOBS[name], options.data / JOBS[name]["file"]
    print(f"\n{name:34}{'seconds':>9}{'processor s':>13}{'client MB':>11}{'Neo4j MB':>10}")
    with tempfile.TemporaryDirectory() as home:
        os.environ["ISE_HOME"] = home
        for variable in ("NEO4J_URI", "NEO4J_DATABASE"):
            os.environ.pop(variable, None)
        if job["share"] > 1:
            lines = lzma.decompress(file.read_bytes()).splitlines(keepends=True)
            file = Path(home) / "share.jsonl"
            file.write_bytes(b"".join(lines[: len(lines) // job["share"]]))
            del lines
        meter = Meter()
        try:
            corpus = whole_job(meter, file, job, options.iterations)
        finally:
            LocalServer().stop()
        if options.rivals:
            rivals(meter, file, corpus, job["min_count"], options.epochs)
    return meter.whole


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}; default: all")
    parser.add_argument("--rivals", action="store_true")
    parser.add_argument("--epochs", type=int, default=5, help="the rivals' epochs")
    parser.add_argument("--iterations", type=int, help="sweeps of the topic model; default: the preset's")
    options = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        totals = {name: pool.submit(measure, name, options).result() for name in options.jobs or JOBS}
    if {"tenth", "wikipedia"} <= totals.keys():
        wall, processor = np.divide(totals["wikipedia"], totals["tenth"])
        print(f"\nTen times the text: {wall:.1f} times the time, {processor:.1f} times the processor time.")


if __name__ == "__main__":
    main()
