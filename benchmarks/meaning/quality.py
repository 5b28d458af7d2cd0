"""Hold the meanings that are found to people's labels, beside the plain recipe and release 346cea6.

    python -m benchmarks.meaning.quality DATA held-out|coarse|in-context [--release PYTHON] [--encoder NAME]

DATA has senses/semcor, senses/mcl_wic and judged/coarsewsd20. PYTHON has release 346cea6 installed.
Choose on held-out and in-context only, and look at coarse when a design is finished.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from benchmarks.meaning import cases, marking, plain
from ise_graph.meaning.encoders.choosing import choose_encoder
from ise_graph.meaning.finding import Read, clustered
from ise_graph.meaning.meanings import CERTAIN, Recipe
from ise_graph.meaning.reading import read
from ise_graph.sense.model.geometry import unit


def found_for(uses, encoder):
    """The uses with their meaning, which is 0 if none fits, and its confidence."""
    uses, mentions = marking.marked(uses, "en")
    vectors, numbers, confidence = read(mentions, encoder), np.zeros(len(uses), int), np.zeros(len(uses))
    for own in uses.groupby("word").indices.values():
        found = clustered(Read(mentions.select(own), vectors[own]), Recipe(encoder), None)
        numbers[own], confidence[own] = found.numbers, found.confidence / CERTAIN
    return uses.assign(meaning=numbers, confidence=confidence).sort_index()


def scores(uses, numbers):
    """A word with one sense scores 1 if one meaning is found, and else 0, so those words stand apart."""
    words = pd.DataFrame(
        (
            own["sense"].nunique() > 1,
            adjusted_rand_score(own["sense"], own["n"]),
            own["n"][own["n"] > 0].nunique(),
        )
        for _, own in uses.assign(n=numbers).groupby("word")
    )
    return {
        "ARI, all words": words[1].mean(),
        "with several senses": words[1][words[0]].mean(),
        "one sense kept whole": (words[2][~words[0]] == 1).mean(),
        "meanings a word": words[2].mean(),
    }


def calibration(found):
    """A use is right if it has the commonest sense of its meaning."""
    assigned = found[found["meaning"] > 0]
    right = assigned["sense"] == assigned.groupby(["word", "meaning"])["sense"].transform(
        lambda s: s.mode()[0]
    )
    bands = pd.cut(assigned["confidence"], [0, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
    table = assigned.assign(right=right).groupby(bands, observed=True)
    return table.agg(uses=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean"))


def clusters(uses, encoder, python):
    found, vectors = found_for(uses, choose_encoder("en", encoder)), plain.vectors_of(uses)
    rows = {"ours": found["meaning"]} | {
        f"plain, {d}": plain.numbers_of(uses, vectors, d) for d in (0.3, 0.4, 0.5, 0.6)
    }
    if python:
        rows["346cea6"] = released(python, uses, "en", "numbers")
    print(
        f"{uses['word'].nunique()} words, {len(uses):,} uses, {(found['meaning'] == 0).mean():.1%} unassigned"
    )
    print(
        pd.DataFrame({name: scores(uses, numbers) for name, numbers in rows.items()}).T.round(3).to_string()
    )
    print(calibration(found).round(2).to_string())


def accuracy(uses, vectors):
    """Each half of the pairs is judged by the cosine that parts the other half best."""
    cosines, same = (
        np.sum(unit(vectors[::2]) * unit(vectors[1::2]), axis=1),
        uses["sense"].to_numpy(bool)[::2],
    )
    right = (cosines >= cosines[:, None]) == same
    halves = right[:, ::2], right[:, 1::2]
    held = [other[own.sum(axis=1).argmax()].mean() for own, other in (halves, halves[::-1])]
    return f"{np.mean(held):.1%} (AUC {roc_auc_score(same, cosines):.3f})"


def in_context(data, encoder, python):
    for language, uses in cases.in_context(data).items():
        ordered, mentions = marking.marked(uses, language)
        vectors = read(mentions, choose_encoder(language, encoder))[np.argsort(ordered.index)]
        theirs = f", 346cea6 {accuracy(uses, released(python, uses, language, 'vectors'))}" if python else ""
        print(f"{language}, {len(uses) // 2} pairs: ours {accuracy(uses, vectors)}{theirs}", flush=True)


def released(python, uses, language, wanted):
    with tempfile.TemporaryDirectory() as folder:
        uses.to_json(Path(folder, "uses.json"))
        subprocess.run(
            [python, "-P", marking.__file__, "uses.json", language, wanted, "out.npy"], cwd=folder, check=True
        )
        return np.load(Path(folder, "out.npy"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["held-out", "coarse", "in-context"])
    parser.add_argument("--encoder")
    parser.add_argument("--words", type=int, help="Score so many words, drawn at random. Default: all.")
    parser.add_argument("--release", type=lambda path: Path(path).absolute())
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    given = parser.parse_args()
    if given.part == "in-context":
        in_context(given.data, given.encoder, given.release)
    else:
        uses = (
            cases.coarse(given.data) if given.part == "coarse" else cases.held_out(given.data, given.wordnet)
        )
        words = uses["word"].drop_duplicates().sort_values().sample(frac=1, random_state=0)[: given.words]
        clusters(uses[uses["word"].isin(words)].reset_index(drop=True), given.encoder, given.release)


if __name__ == "__main__":
    main()
