"""Whether a night's changes are true: a planted meaning should come first, and more of the same give nothing.

    python -m benchmarks.night DATA [--documents 1500]

Planted: the corpus has up to 80 sentences of each sense in CoarseWSD-20, but none of each word's last sense.
A night brings 30 sentences of one of those, and 30 more of the others. The same: a night is 1% or 10% more
of a random sample of 20 Newsgroups. Both run the steps of `ise update` in memory.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import ise_graph as ise
from ise_graph.analysis.changes import changes, tally
from ise_graph.meaning.following import follow
from ise_graph.options.questions import Finding
from ise_graph.study import Study


def night(known, corpus):
    """The changes, when ``corpus`` has the documents of ``known`` and then more."""
    new, more = np.arange(len(corpus)) >= len(known.corpus), (0, len(corpus.tokens) - len(known.numbers))
    known = replace(
        known, corpus=corpus, numbers=np.pad(known.numbers, more), confidence=np.pad(known.confidence, more)
    )
    return changes(follow(known, new), ~new, new, tally(corpus, ~new))


def planted(data):
    table = pd.read_json(data / "judged/coarsewsd20/docs.jsonl.xz", lines=True).sample(frac=1, random_state=0)
    table = table.drop_duplicates("text").sort_values("split", ascending=False, kind="stable")
    table = table.groupby("label").head(100).reset_index(drop=True)
    last, place = (
        table["sense"] == table.groupby("word")["sense"].transform("max"),
        table.groupby("label").cumcount(),
    )
    corpus, first = (
        ise.read(table, text="text", id="id", label="label", language="en"),
        table.index[~last & (place < 80)],
    )
    known, hits = Study(ise.recognize(corpus.select(first)), Finding()).all, []
    for seed, (label, own) in enumerate(table[last & (place < 30)].groupby("label")):
        usual = table[~last & (place >= 80)].sample(30, random_state=seed).index
        found = night(known, corpus.select([*first, *own.index, *usual]))
        top = found.loc[0, ["word", "kind"]].tolist() if len(found) else []
        hits.append(top == [own["word"].iloc[0], "new meaning"])
        own_rows = found[found["word"] == own["word"].iloc[0]]
        print(
            f"{label} ({len(own)}): first {top}; {len(found)} changes; its own: {own_rows['kind'].tolist()}"
        )
    print(f"The planted meaning came first in {sum(hits)} of {len(hits)} nights.")


def the_same(data, documents):
    parts = [pd.read_json(data / f"20ng/{part}.jsonl.xz", lines=True) for part in ("train", "test")]
    posts = pd.concat(parts).reset_index().sample(documents, random_state=0)
    corpus, kept = ise.read(posts, text="text", label="label", id=False), np.arange(documents * 8 // 10)
    known, random = Study(ise.recognize(corpus.select(kept)), Finding()).all, np.random.default_rng(0)
    for share, nights in ((0.01, 10), (0.1, 3)):
        drawn = (
            random.permutation(np.arange(len(kept), documents))[: int(share * len(kept))]
            for _ in range(nights)
        )
        found = [night(known, corpus.select([*kept, *rows])) for rows in drawn]
        print(f"{share:.0%} more of the same: {[len(table) for table in found]} changes in {nights} nights")
        print(*(table.drop(columns="example") for table in found if len(table)), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=1500, help="Of 20 Newsgroups.")
    parser.add_argument("--part", choices=["planted", "same"], help="Default: both.")
    options = parser.parse_args()
    if options.part != "same":
        planted(options.data)
    if options.part != "planted":
        the_same(options.data, options.documents)


if __name__ == "__main__":
    main()
