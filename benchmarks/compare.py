"""Whether `ise compare` finds nothing where there is nothing, and finds what was planted. No server.

python benchmarks/compare.py DATA CHECK [--seeds 1 2 ...]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import ise_graph as ise
from ise_graph.comparison.contexts import Contexts
from ise_graph.comparison.contrast import Study
from ise_graph.comparison.ranking import compare_words
from ise_graph.identities.groups import Grouping

PLANTED = 20
BANDS = [0, 50, 100, 300, 1000, 3000, np.inf]
CATEGORIES = [("cs.CV", "cs.IT"), ("cs.CL", "cs.LG")]


def read(folder):
    parts = [pd.read_json(path, lines=True, dtype=False) for path in sorted(folder.glob("*.jsonl.xz"))]
    return ise.read(pd.concat(parts, ignore_index=True), text="text", label="label", id="id")


def relabeled(corpus, in_b):
    documents = [replace(d, labels=("ab"[int(b)],)) for d, b in zip(corpus.documents, in_b, strict=True)]
    return replace(corpus, documents=documents)


def random_groups(corpus, share, random):
    return relabeled(corpus, random.permutation(len(corpus)) < share * len(corpus))


def compare(
    corpus, a="a", b="b", *, contexts=None, cluster=None, control=(), exclude=(), seed=1, remove_shift=True
):
    groups = Grouping(ise.recognize(corpus), cluster=cluster).split(a, b)
    study = Study(contexts or Contexts(corpus, seed=seed), control, remove_shift)
    return compare_words(study.contrast(groups), exclude=exclude, seed=seed)


def tokens_of(corpus, label):
    return np.repeat([document.label == label for document in corpus.documents], corpus.lengths)


def occurring(corpus, low, high):
    counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
    return np.flatnonzero((counts >= low) & (counts <= high))


def plant(corpus, a, b, random):
    """In group b, rewrite 20 words as 20 others, all of 200 to 1,000 occurrences and used by both groups."""
    rows = occurring(corpus, 200, 1000)
    for label in (a, b):
        counts = np.bincount(corpus.tokens[tokens_of(corpus, label)], minlength=len(corpus.words))
        rows = rows[counts[rows] >= 10]
    first, second = random.choice(rows, (2, PLANTED), replace=False)
    rewritten = np.arange(len(corpus.words), dtype=np.int32)
    rewritten[second] = first
    tokens = np.where(tokens_of(corpus, b), rewritten[corpus.tokens], corpus.tokens)
    return replace(corpus, tokens=tokens), [corpus.words[row] for row in first]


def thin(corpus, random, count=200):
    """In group b, delete four in five mentions of some words. Their use stays as it was."""
    rows = random.choice(occurring(corpus, 200, 3000), count, replace=False)
    gone = np.isin(corpus.tokens, rows) & tokens_of(corpus, "b") & (random.random(len(corpus.tokens)) < 0.8)
    offsets = np.append(0, np.cumsum(~gone))[corpus.offsets]
    return replace(corpus, tokens=corpus.tokens[~gone], offsets=offsets), [corpus.words[row] for row in rows]


def calibration(title, tables):
    table = pd.concat(tables)
    bands = table.groupby(pd.cut(table.mentions_a + table.mentions_b, BANDS, right=False), observed=True)
    quiet = sum(not (part.q <= 0.05).any() for part in tables)
    print(f"\n{title}: no discovery in {quiet} of {len(tables)} seeds; {(table.q <= 0.05).sum()} in all")
    print(f"p <= 0.05: {(table.p <= 0.05).mean():.2%}; p <= 0.001: {(table.p <= 0.001).mean():.3%}")
    print(f"intervals that hold 0: {((table.low <= 0) & (table.high >= 0)).mean():.1%}")
    shares = bands.p.agg(tests="size", percent=lambda p: 100 * (p <= 0.05).mean())
    print(shares.round(1).rename_axis("mentions").to_string(), flush=True)


def recovery(title, table, words):
    found = table[table.word.isin(words)]
    others = table[~table.word.isin(words)]
    print(
        f"{title}: of {PLANTED} planted, {(found.index < 20).sum()} in the top 20, "
        f"{(found.index < 100).sum()} in the top 100, {(found.q <= 0.05).sum()} at q <= 0.05; "
        f"{(others.q <= 0.05).sum():,} of {len(others):,} other words at q <= 0.05",
        flush=True,
    )


def null(data, seeds, shares):
    corpus = read(data / "arxiv_cs")
    contexts = Contexts(corpus)  # blind, so the same for any groups
    for share in shares:
        corpora = ((random_groups(corpus, share, np.random.default_rng(seed)), seed) for seed in seeds)
        calibration(f"{share:.0%} in b", [compare(c, contexts=contexts, seed=seed) for c, seed in corpora])


def planted(data, seeds, shares):
    corpus = read(data / "arxiv_cs")
    for share in shares:
        for seed in seeds:
            random = np.random.default_rng(seed)
            changed, words = plant(random_groups(corpus, share, random), "a", "b", random)
            recovery(f"{share:.0%} in b, seed {seed}", compare(changed, seed=seed), words)


def categories(data, seeds, shares):
    corpus = read(data / "arxiv_cs")
    for a, b in CATEGORIES:
        pair = corpus.select([row for row, d in enumerate(corpus.documents) if d.label in (a, b)])
        for seed in seeds:
            changed, words = plant(pair, a, b, np.random.default_rng(seed))
            contexts = Contexts(changed, seed=seed)
            for remove_shift in (True, False):
                table = compare(changed, a, b, contexts=contexts, remove_shift=remove_shift, seed=seed)
                recovery(f"{a} {b}, seed {seed}, shift {'removed' if remove_shift else 'kept'}", table, words)


def frequency(data, seeds, shares):
    corpus, tables = read(data / "arxiv_cs"), []
    for seed in seeds:
        random = np.random.default_rng(seed)
        changed, words = thin(random_groups(corpus, 0.5, random), random)
        table = compare(changed, seed=seed)
        tables.append(table[table.word.isin(words)])
    calibration("words made five times rarer in b", tables)


def clusters(data, seeds, shares):
    corpus = read(data / "sotu")
    contexts = Contexts(corpus)
    presidents = pd.factorize(pd.Series([d.metadata["president"] for d in corpus.documents]))[0]
    for cluster in (None, "president"):
        tables = []
        for seed in seeds:
            in_b = np.random.default_rng(seed).permutation(presidents.max() + 1) % 2
            tables.append(
                compare(relabeled(corpus, in_b[presidents]), contexts=contexts, cluster=cluster, seed=seed)
            )
        calibration(f"presidents dealt at random, cluster={cluster}", tables)


def lengths(data, seeds, shares):
    corpus, tables = read(data / "sotu"), []
    contexts = Contexts(corpus)
    passages = np.arange(len(corpus.tokens)) // 40
    for seed in seeds:
        groups = Grouping(ise.recognize(random_groups(corpus, 0.1, np.random.default_rng(seed)))).split(
            "a", "b"
        )
        sides = np.where((groups.sides == 1) & ((passages + seed) % 4 > 0), -1, groups.sides)
        tables.append(compare_words(Study(contexts).contrast(replace(groups, sides=sides)), seed=seed))
    calibration("a tenth of the speeches in b, cut to a quarter of their length", tables)


def confounded(corpus, column, cluster, random):
    """Groups that differ only through a column: late speeches, or those of every other era, lean to b."""
    frame = pd.DataFrame([document.metadata for document in corpus.documents])
    years = frame.groupby(cluster).year.transform("mean") if cluster else frame.year
    chances = (
        np.interp(years, [1790, 2021], [0.1, 0.9]) if column == "year" else 0.2 + 0.6 * (years // 60 % 2)
    )
    units = pd.factorize(frame[cluster])[0] if cluster else np.arange(len(frame))
    return relabeled(corpus, random.random(len(frame))[units] < chances)


def controls(data, seeds, shares):
    corpus = read(data / "sotu")
    eras = [
        replace(d, metadata={**d.metadata, "era": f"era {d.metadata['year'] // 60}"})
        for d in corpus.documents
    ]
    corpus = replace(corpus, documents=eras)
    contexts = Contexts(corpus)
    rest = set(contexts.words) - set(contexts.words[::8])  # every eighth word is enough for a rate
    for column, cluster in [("year", "president"), ("era", None)]:
        corpora = [confounded(corpus, column, cluster, np.random.default_rng(seed)) for seed in seeds]
        for control in ([column], []):
            tables = [
                compare(c, contexts=contexts, cluster=cluster, control=control, exclude=rest) for c in corpora
            ]
            calibration(f"groups that follow {column}, control={control}, cluster={cluster}", tables)


def controlled_power(data, seeds, shares):
    corpus = read(data / "sotu")
    for seed in seeds:
        random = np.random.default_rng(seed)
        for title, grouped, control in [
            ("groups that follow year, controlled", confounded(corpus, "year", None, random), ["year"]),
            ("random halves, no control", random_groups(corpus, 0.5, random), []),
        ]:
            changed, words = plant(grouped, "a", "b", np.random.default_rng(seed))
            recovery(f"{title}, seed {seed}", compare(changed, control=control, seed=seed), words)


def speed(data, seeds, shares):
    corpus = read(data / "arxiv_cs")
    halves = random_groups(corpus, 0.5, np.random.default_rng(seeds[0]))
    for source, a, b in [(corpus, *CATEGORIES[0]), (halves, "a", "b"), (corpus, "cs.CV", None)]:
        started = time.perf_counter()
        contexts = Contexts(source)
        trained = time.perf_counter()
        table = compare(source, a, b, contexts=contexts)
        print(
            f"{a} against {b or 'the rest'}: {len(table):,} words in {time.perf_counter() - started:.1f} s, "
            f"of which the vectors {trained - started:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    checks = {
        check.__name__: check
        for check in (
            null,
            planted,
            categories,
            frequency,
            clusters,
            lengths,
            controls,
            controlled_power,
            speed,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds arxiv_cs/ and sotu/")
    parser.add_argument("check", choices=checks)
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(1, 11)))
    parser.add_argument(
        "--shares", type=float, nargs="+", default=[0.5, 0.05], help="of documents in group b"
    )
    arguments = parser.parse_args()
    checks[arguments.check](arguments.data, arguments.seeds, arguments.shares)
