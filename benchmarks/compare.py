"""Whether `ise compare` finds nothing where there is nothing, and finds what was planted. No server.

python benchmarks/compare.py DATA CHECK... [--seeds 1 2 ...] [--contexts]

DATA holds 20ng/ and sotu/. The first run encodes the texts, which takes some minutes.
"""

import argparse
import re
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import ise_graph as ise
from ise_graph.comparison.questions import Comparison
from ise_graph.options.questions import Comparing, Finding
from ise_graph.study import Study

PLANTED = 20
SUBJECTS = ["comp.sys.ibm.pc.hardware", "comp.graphics"], ["rec.autos", "talk.politics.guns"]


def frame_of(*paths):
    parts = [pd.read_json(path, lines=True, dtype=False) for path in paths]
    return pd.concat(parts, ignore_index=True)


@cache
def sample(data):
    return frame_of(*(data / "20ng" / f"{part}.jsonl.xz" for part in ("train", "test"))).sample(
        6000, random_state=0
    )


def posts(data):
    return sample(data).query(f"label in {[*SUBJECTS[0], *SUBJECTS[1]]}").reset_index(drop=True)


def speeches(data):
    """The openings of those since 1945."""
    frame = frame_of(data / "sotu" / "docs.jsonl.xz").query("year >= 1945").reset_index(drop=True)
    return frame.assign(text=frame.text.str[:8000])


def labeled_of(frame):
    return ise.recognize(ise.read(frame, text="text", label="label", id="id"))


def calibration(frame, deal, designs, seeds, meanings):
    """``deal`` says which documents are in group b, and each design is a dict of options."""
    deals = {f"deal{seed}": np.where(deal(np.random.default_rng(seed)), "b", "a") for seed in seeds}
    labeled = labeled_of(frame.assign(**deals))
    for design in designs:
        tables = [ise.compare(labeled, "a", "b", by=by, meanings=meanings, **design) for by in deals]
        table, each = pd.concat(tables), ", ".join(f"{(own.p <= 0.05).mean():.1%}" for own in tables)
        print(
            f"{design}: {len(table):,} tests; p <= 0.05: {(table.p <= 0.05).mean():.1%} ({each}); "
            f"p <= 0.001: {(table.p <= 0.001).mean():.2%}; "
            f"q <= 0.05: {[int((own.q <= 0.05).sum()) for own in tables]}; "
            f"correlation of effect and count: {table.effect.corr(table.mentions_a, 'spearman'):.2f}",
            flush=True,
        )


def null(data, seeds, meanings):
    """Random halves, and a tenth against the rest."""
    frame = posts(data)
    for share in (0.5, 0.1):
        deal = lambda random, share=share: random.random(len(frame)) < share  # noqa: E731
        calibration(frame, deal, [{"cluster": "none"}], seeds, meanings)


def clusters(data, seeds, meanings):
    """Presidents are dealt into two sides."""
    frame = speeches(data)
    presidents = pd.factorize(frame.president)[0]
    deal = lambda random: random.permutation(presidents.max() + 1)[presidents] % 2  # noqa: E731
    calibration(frame, deal, [{"cluster": "president"}, {"cluster": "none"}], seeds, meanings)


def controls(data, seeds, meanings):
    """Groups that differ only through a column: the year of a speech, or the newsgroup of a post."""
    late, news = speeches(data), posts(data)
    for frame, column, chances in [
        (late, "year", np.interp(late.year, [1945, 2021], [0.1, 0.9])),
        (news, "label", np.where(news.label.isin(SUBJECTS[0]), 0.2, 0.8)),
    ]:
        deal = lambda random, chances=chances: random.random(len(chances)) < chances  # noqa: E731
        designs = [{"cluster": "none", "control": control} for control in (column, None)]
        calibration(frame, deal, designs, seeds, meanings)


def planted(data, seeds, meanings):
    """In one of two random halves, 20 words are rewritten as 20 others. All have 60 to 300 mentions."""
    frame = posts(data)
    counts = frame.text.str.findall(r"(?<![\w.@-])[a-z]{3,}(?![\w@-])").explode().value_counts()
    known = counts.index.isin(labeled_of(frame).corpus.words)
    for seed in seeds:
        random = np.random.default_rng(seed)
        words, others = random.choice(counts.index[counts.between(60, 300) & known], (2, PLANTED), False)
        in_b, rewritten = random.random(len(frame)) < 0.5, dict(zip(others, words, strict=True))
        texts = frame.text.str.replace(
            re.compile(rf"\b(?:{'|'.join(others)})\b"), lambda found, new=rewritten: new[found[0]], regex=True
        )
        changed = frame.assign(text=texts.where(in_b, frame.text), label=np.where(in_b, "b", "a"))
        table = ise.compare(labeled_of(changed), "a", "b", meanings=meanings)
        found = table.word.isin(words)
        print(
            f"seed {seed}: of {PLANTED} planted, {found[:20].sum()} in the top 20 and "
            f"{table.changed[found].sum()} changed ({table.kind[found].value_counts().to_dict()}); "
            f"{table.changed[~found].sum()} of {(~found).sum():,} other words changed",
            flush=True,
        )


def stability(data, seeds, meanings):
    """Each seed also finds the meanings anew."""
    labeled = labeled_of(posts(data))
    tables = [
        Comparison(Study(labeled, Finding(seed=seed)), Comparing(seed=seed, meanings=meanings)).compare(
            *SUBJECTS
        )
        for seed in seeds
    ]
    for first, second in combinations(tables, 2):
        kept = first.word[first.q <= 0.05].isin(second.word[second.q <= 0.05]).mean()
        print(
            f"{first.word[:20].isin(second.word[:20]).sum()} of the top 20 stay, and {kept:.0%} at q <= 0.05"
        )


def distances(data, seeds, meanings):
    """Among 100 posts of each newsgroup; and of two subjects, with all their posts and with a fifth."""
    table = ise.distances(labeled_of(sample(data).groupby("label").head(100)), meanings=meanings)
    print(table.head(12).drop(columns="words").to_string(), table.attrs["groups"], sep="\n")
    frame = posts(data)
    frame["label"] = np.where(frame.label.isin(SUBJECTS[0]), "computers", "others")
    for title, part in {"all": frame, "a fifth": frame[::5]}.items():
        labeled = labeled_of(part.assign(half=np.random.default_rng(seeds[0]).choice(["a", "b"], len(part))))
        for by in (None, "half"):
            (row,) = ise.distances(labeled, by=by, meanings=meanings).itertuples()
            print(f"{title}, {row.a} and {row.b}: {row.distance:.4f} ({row.low:.4f} to {row.high:.4f})")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (null, clusters, controls, planted, stability, distances)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("checks", nargs="+", choices=checks)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--contexts", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.checks:
        print(name, flush=True)
        checks[name](arguments.data, arguments.seeds, not arguments.contexts)
