"""Hold the meanings that are found to people's sense labels, and time the encoder.

    python -m benchmarks.meanings DATA quality [--encoder NAME] [--split train] [--uses 400]
    python -m benchmarks.meanings DATA speed

DATA has judged/coarsewsd20, judged/semcor_genre and 20ng, each as xz-compressed JSON lines. The comparison
of speed with transformers needs that extra.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import adjusted_rand_score

import ise_graph as ise
from ise_graph.induction import choose_encoder, estimate_seconds, find_many, find_meanings
from ise_graph.induction.neighbors import word_counts
from ise_graph.induction.passages import passages_of
from ise_graph.text.mentions import Mentions, find_mentions

WORDS = "people", "thanks", "would", "software", "government", "drive", "key", "window", "bank", "power"


def quality(data, name, split, uses, semcor_words):
    coarse = pd.read_json(data / "judged/coarsewsd20/docs.jsonl.xz", lines=True)
    coarse = coarse if split == "all" else coarse[coarse.split == split]
    coarse = coarse.sample(frac=1, random_state=0).groupby("word").head(uses)
    score(f"coarsewsd20, {split}", coarse, list(coarse.text), name)
    semcor = pd.read_json(data / "judged/semcor_genre/docs.jsonl.xz", lines=True)
    targets = pd.DataFrame(
        [
            (text, *target)
            for text, found in zip(semcor.text, semcor.targets, strict=True)
            for target in found
        ],
        columns=["text", "word", "start", "end", "sense"],
    )
    words = targets.word.drop_duplicates().sample(semcor_words, random_state=1)
    targets = targets[targets.word.isin(words)].sample(frac=1, random_state=0).groupby("word").head(100)
    if semcor_words:
        score("semcor_genre", targets, list(semcor.text), name)


def score(title, uses, texts, name):
    corpus = ise.read(list(dict.fromkeys(texts)), language="en")
    rows = {document.text: row for row, document in enumerate(corpus.documents)}
    uses = uses.assign(row=uses.text.map(rows)).dropna(subset="row").sort_values(["row", "start"])
    words = list(uses.groupby("word"))
    encoder = choose_encoder(corpus, name)
    found = find_many(corpus, [marked(corpus, word, own) for word, own in words], encoder)
    table = pd.DataFrame(
        [
            (word, len(own), own.sense.nunique(), len(got.names), adjusted_rand_score(own.sense, got.numbers))
            for (word, own), got in zip(words, found, strict=True)
        ],
        columns=["word", "uses", "senses", "found", "ari"],
    )
    print(table.round(2).to_string(index=False))
    print(f"{title}, {encoder}: {table.iloc[:, 1:].mean().round(3).to_dict()}\n", flush=True)


def marked(corpus, word, uses):
    """The mentions that people labelled, whatever their form."""
    rows, starts, ends = (uses[column].to_numpy(np.int64) for column in ("row", "start", "end"))
    before = [len(corpus.tokenizer(text[:start])) for text, start in zip(uses.text, starts, strict=True)]
    positions = np.minimum(corpus.offsets[rows] + before, corpus.offsets[rows + 1] - 1)
    return Mentions(corpus, word, rows, positions, np.ones_like(rows), starts, ends)


def speed(data, name, words):
    posts = pd.concat(pd.read_json(data / f"20ng/{part}.jsonl.xz", lines=True) for part in ("train", "test"))
    corpus = ise.read(list(posts.text))
    encoder = choose_encoder(corpus, name)
    for word in words:
        started = time.perf_counter()
        found = find_meanings(find_mentions(corpus, word), encoder)
        meanings = dict(zip(found.names, np.bincount(found.numbers)[1:].tolist(), strict=True))
        print(f"{word}: {time.perf_counter() - started:.1f} s, {meanings}", flush=True)
    frequent = [corpus.words[word] for word in np.flatnonzero(word_counts(corpus) >= 20)]
    minutes = estimate_seconds(corpus, frequent, encoder) / 60
    print(f"{len(frequent):,} words would take {minutes:.0f} min")
    print(f"{psutil.Process().memory_info().rss >> 20:,} MB in use")
    if find_spec("transformers") and encoder.runtime == "onnx":
        against_transformers(corpus, encoder)


def against_transformers(corpus, light):
    passages = list({p.text: p for p in passages_of(find_mentions(corpus, "power"))}.values())[:192]
    encoders, seconds, vectors = (light, choose_encoder(corpus, f"transformers:{light.name}")), [], []
    for encoder in encoders * 3:
        started = time.perf_counter()
        found = encoder.encode(passages)
        seconds.append(time.perf_counter() - started)
        vectors.append(found / np.linalg.norm(found, axis=1, keepdims=True))
    ours, theirs = min(seconds[::2]), min(seconds[1::2])
    cosines = np.sum(vectors[0] * vectors[1], axis=1)
    print(f"passages a second: {len(passages) / ours:.0f} in 8 bits, {len(passages) / theirs:.0f} in float32")
    print(f"ratio {theirs / ours:.2f}; cosine {cosines.mean():.4f} on average, {cosines.min():.4f} at least")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["quality", "speed"])
    parser.add_argument("--encoder")
    parser.add_argument("--split", choices=["train", "test", "all"], default="test")
    parser.add_argument("--uses", type=int, default=400, help="of each word of coarsewsd20")
    parser.add_argument("--semcor-words", type=int, default=20)
    parser.add_argument("--words", nargs="*", default=WORDS, help="of 20ng, to time")
    given = parser.parse_args()
    if given.part == "quality":
        quality(given.data, given.encoder, given.split, given.uses, given.semcor_words)
    else:
        speed(given.data, given.encoder, given.words)


if __name__ == "__main__":
    main()
