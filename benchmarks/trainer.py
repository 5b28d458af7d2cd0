"""The trainer on 20 Newsgroups with category identities.

    python -m benchmarks.trainer DATA speed|target|plain|line|warm|ray ... [--scale X]

DATA holds 20ng/train.jsonl.xz and 20ng/test.jsonl.xz. --scale shortens every run, for a quick try.
"""

import argparse
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

import ise_graph as ise
from ise_graph.corpus.presets import get_preset
from ise_graph.options.training import Training
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network.building import index_senses
from ise_graph.sense.training import moved, simd
from ise_graph.sense.training.kernel import native_lanes
from ise_graph.sense.training.partition import compile_kernels
from tests.training.plain import train_plainly

NEGATIVE, WINDOW, THREADS = 5, 5, 2
TARGET = 83.5


class News:
    def __init__(self, data, preset, scale):
        self.train, self.test = (
            ise.read(data / f"20ng/{part}.jsonl.xz", preset=preset) for part in ("train", "test")
        )
        self.labeled = ise.recognize(self.train, "category")
        self.network, self.scale = ise.build_network(self.labeled), scale
        self.samples = round(scale * get_preset(preset).samples(self.network.sense_context.sum(dtype=float)))

    def f1(self, embedding):
        """Micro-F1 of one-vs-rest logistic regression. Training documents know their senses under `paper`."""
        pool = Pooling(embedding, self.train)
        if get_preset(embedding.settings.preset).soft:
            return self.classify(pool(self.train), pool(self.test))
        own, senses = index_senses(self.labeled, self.network.settings.min_count)
        rows = np.append(own.rows_in(embedding.vocabulary), -1)[senses]
        return self.classify(means(self.train, rows, embedding.vectors), pool(self.test))

    def word_f1(self, words, vectors):
        index = {word: row for row, word in enumerate(words)}
        parts = self.train, self.test
        rows = [np.array([index.get(word, -1) for word in part.words])[part.tokens] for part in parts]
        return self.classify(*(means(*pair, vectors) for pair in zip(parts, rows, strict=True)))

    def classify(self, train, test):
        labels = [[document.label for document in part.documents] for part in (self.train, self.test)]
        model = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky")).fit(train, labels[0])
        return 100 * model.score(test, labels[1])


def means(corpus, rows, vectors):
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)[rows >= 0]
    shares = 1 / np.bincount(documents)[documents]
    return csr_array((shares, (documents, rows[rows >= 0])), shape=(len(corpus), len(vectors))) @ vectors


def timed(function, *arguments, **options):
    """The result, the seconds, and the processor seconds."""
    started, used = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    return result, time.perf_counter() - started, time.process_time() - used


def report(name, f1, seconds, processor):
    print(f"{name:34} F1 {f1:5.2f} {seconds:7.1f} s {processor:7.1f} processor s", flush=True)


def sentences(corpus):
    words = np.array(corpus.words, object)
    return [words[tokens].tolist() for tokens in np.split(corpus.tokens, corpus.offsets[1:-1])]


def speed(news):
    """Million pairs a second, beside gensim and the arithmetic limit. Neither side counts its indexing."""
    from gensim.models import Word2Vec

    news, peak = news("paper"), multiply_adds_a_second()
    texts = sentences(news.train)
    timed_texts = texts[:: round(6 / news.scale)]
    print(f"One core does {peak / 1e9:.0f} billion multiply-adds a second.")
    print("dimensions threads    ours  gensim   ratio  of the limit  of one thread")
    for size in (100, 300):
        rival = Word2Vec(
            sg=1,
            vector_size=size,
            window=WINDOW,
            negative=NEGATIVE,
            min_count=2,
            sample=0,
            shrink_windows=False,
        )
        rival.build_vocab(texts)
        rates = []
        for threads in (1, THREADS):
            run = ise.train(news.network, vector_size=size, samples=news.samples, workers=threads).training
            rates.append(run["samples"] / run["sampling_seconds"])
            rival.workers = threads
            (tokens, _), seconds, _ = timed(
                rival.train, timed_texts, total_examples=len(timed_texts), epochs=1
            )
            theirs = 2 * WINDOW * tokens / seconds  # a little generous: documents have ends
            limit = threads * peak / (3 * (1 + NEGATIVE) * size)
            print(
                f"{size:10} {threads:7} {rates[-1] / 1e6:7.2f} {theirs / 1e6:7.2f} {rates[-1] / theirs:7.1f} "
                f"{rates[-1] / limit:13.0%} {rates[-1] / rates[0]:14.2f}",
                flush=True,
            )


def multiply_adds_a_second():
    """The best of many bursts of independent multiply-adds on full registers."""
    lanes, chains, steps = native_lanes(), 12, 200_000

    @intrinsic
    def spin(_, memory):
        def generate(context, builder, signature, arguments):
            code = simd._Code(builder, lanes)
            factor = code.load(arguments[0])
            totals = [cgutils.alloca_once_value(builder, code.constant(chain)) for chain in range(chains)]
            with code.loop(context.get_constant(numba.int64, steps), 1):
                for total in totals:
                    builder.store(code.fma(builder.load(total), factor, factor), total)
            for chain, total in enumerate(totals):
                code.store(builder.load(total), code.at(arguments[0], 1 + chain, 4 * lanes))

        return numba.void(numba.int64), generate

    burst, memory = (
        numba.njit(lambda array: spin(simd.address(array))),
        np.full(lanes * (1 + chains), 0.5, np.float32),
    )
    return lanes * chains * steps / min(timed(burst, memory)[1] for _ in range(300))


def target(news):
    """The time to reach 83.5 under `paper`."""
    news = news("paper")
    for millions in (150, 200, 300, 400, 600):
        embedding, *times = timed(
            ise.train, news.network, samples=round(millions * 1e6 * news.scale), workers=THREADS
        )
        report(f"{millions * news.scale:g}M samples", f1 := news.f1(embedding), *times)
        if f1 >= TARGET:
            break


def plain(news):
    """The time to the quality of the plain Algorithm 1, on one thread each."""
    news = news("paper")
    train_plainly(news.network, samples=2)
    samples = round(20e6 * news.scale)
    embedding, *times = timed(train_plainly, news.network, samples=samples)
    report(f"plain, {samples / 1e6:g}M samples", goal := news.f1(embedding), *times)
    for factor in (1, 1.1, 1.25, 1.5, 2):
        embedding, *times = timed(ise.train, news.network, samples=round(factor * samples), workers=1)
        report(f"tuned, {factor * samples / 1e6:g}M samples", f1 := news.f1(embedding), *times)
        if f1 >= goal:
            break


def line(news):
    """The time that LINE needs, its counting included, for the quality of 5 epochs of gensim's skip-gram."""
    from ise_graph.evaluation.skip_gram import CLASSIFYING_RATE, EPOCHS, skip_gram

    news = news("paper")
    epochs = max(1, round(EPOCHS * news.scale))
    options = Training(workers=THREADS)
    vectors, *times = timed(skip_gram, news.train, news.network.settings, options, epochs, CLASSIFYING_RATE)
    report(f"skip-gram, {epochs} epochs", goal := news.word_f1(*vectors), *times)

    def train_line(samples):
        alike = replace(news.labeled, identities=["all"], token_identities=np.zeros_like(news.train.tokens))
        network = ise.build_network(alike)
        bare = replace(network, sense_identity=csr_array(network.sense_identity.shape, dtype=np.float32))
        return network.vocabulary.words, ise.train(bare, samples=samples, workers=THREADS).vectors

    for millions in (25, 50, 75, 100, 150, 200, 300):
        vectors, *times = timed(train_line, round(millions * 1e6 * news.scale))
        report(f"LINE, {millions * news.scale:g}M samples", f1 := news.word_f1(*vectors), *times)
        if f1 >= goal:
            break


def warm(news):
    """A warm start after 5% new documents, beside cold runs."""
    for preset in ("default", "paper"):
        whole = news(preset)
        earlier = np.flatnonzero(np.random.default_rng(0).random(len(whole.train)) >= 0.05)
        before = ise.train(
            ise.build_network(whole.labeled.select(earlier)), samples=round(0.95 * whole.samples)
        )
        for name, options in {
            "cold": {"samples": whole.samples},
            "cold, a quarter": {"samples": whole.samples // 4},
            "warm, a quarter": {"samples": whole.samples // 4, "initial": before},
        }.items():
            embedding, *times = timed(ise.train, whole.network, seed=2, **options)
            report(f"{preset}: {name}", whole.f1(embedding), *times)
            movement = moved(before, embedding, topn=len(before.vectors))["movement"]
            print(f"  median movement {movement.median():.3f}")


def ray(news):
    """Two one-core workers on two nodes, against two threads."""
    from benchmarks.loopback import loopback_cluster

    news = news("paper")
    here, seconds, _ = timed(ise.train, news.network, samples=news.samples, workers=THREADS)
    with loopback_cluster(THREADS) as (address, _), ise.on_cluster(address):
        there, ray_seconds, _ = timed(ise.train, news.network, samples=news.samples)
    print(
        f"{news.samples / 1e6:.0f}M samples; same bytes: {here.vectors.tobytes() == there.vectors.tobytes()}"
    )
    for name, local, remote in (
        ("sampling", here.training["sampling_seconds"], there.training["sampling_seconds"]),
        ("with indexing", here.training["seconds"], there.training["seconds"]),
        ("with starting workers and sending edges", seconds, ray_seconds),
    ):
        print(f"{name:40} threads {local:5.1f} s   Ray {remote:5.1f} s   ratio {remote / local:.2f}")


def main():
    parts = {part.__name__: part for part in (speed, target, plain, line, warm, ray)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    news = cache(lambda preset: News(arguments.data, preset, arguments.scale))
    compile_kernels(NEGATIVE)
    with threadpool_limits(1):
        for name in arguments.parts:
            print(f"\n{name}: {parts[name].__doc__}", flush=True)
            parts[name](news)


if __name__ == "__main__":
    main()
