"""How well `ise compare` agrees with people on which words differ, beside aligned skip-gram. No server.

    python benchmarks/compare_judged.py DATA METHOD [SET ...] [--seeds 1 2 ...] [--uses N]

DATA holds judged/. Each target is rewritten to its base form. The figure is Spearman's correlation.
A seed draws the sample that --uses asks for.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

import ise_graph as ise


def base_forms(text, targets):
    for word, start, end, *_ in sorted(targets, key=lambda target: -target[1]):
        text = text[:start] + word + text[end:]
    return text


def read(folder, uses, seed):
    """The corpus, with at most ``uses`` sentences of a word in a group, and people's scores by word."""
    frame = pd.read_json(folder / "docs.jsonl.xz", lines=True, dtype=False)
    gold = pd.read_csv(folder / "gold.tsv", sep="\t", keep_default_na=False)
    if "targets" not in frame:
        gold["word"], frame["word"] = (table["word"].str.split("_").str[0] for table in (gold, frame))
        frame = frame.sample(frac=1, random_state=seed).groupby(["word", "label"]).head(uses or len(frame))
        frame["targets"] = [[target] for target in zip(frame.word, frame.start, frame.end, strict=True)]
    frame["text"] = list(map(base_forms, frame.text, frame.targets))
    corpus = ise.read(frame[["id", "text", "label"]].sort_index(), text="text", label="label", id="id")
    return ise.recognize(corpus), gold.set_index("word")


def contexts(labeled, words, seed):
    return ise.compare(labeled, *labeled.identities, words=words, meanings=False, seed=seed).set_index("word")


def meanings(labeled, words, seed):
    return ise.compare(labeled, *labeled.identities, words=words, seed=seed).set_index("word")


def skip_gram(labeled, words, seed):
    """gensim on each group, turned onto each other by orthogonal Procrustes; the cosine distance."""
    from gensim.models import Word2Vec

    corpus, models = labeled.corpus, []
    texts = np.split(np.array(corpus.words, object)[corpus.tokens], corpus.offsets[1:-1])
    for label in labeled.identities:
        own = [list(text) for text, d in zip(texts, corpus.documents, strict=True) if d.label == label]
        models.append(Word2Vec(own, sg=1, min_count=2, workers=1, seed=seed).wv)
    shared = [word for word in models[0].index_to_key if word in models[1]]
    a, b = (unit(unit(model[shared]) - unit(model[shared]).mean(axis=0)) for model in models)
    cosines = (a @ orthogonal_procrustes(a, b)[0] * b).sum(axis=1)
    return pd.DataFrame({"effect": 1 - cosines}, shared)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def report(title, table, gold):
    table = table.join(gold, how="inner")
    if "score" in table:
        table["order"] = -table["score"].rank(method="first", ascending=False)
    scores = [f"{c} {table[c].corr(table.graded, 'spearman'):.2f}" for c in ("effect", "order") if c in table]
    if "q" in table and set(table.get("binary", ())) == {0, 1}:
        flagged = table.get("changed", table.q <= 0.05).groupby(table.binary)
        scores.append(
            "flagged {} of {} unchanged, {} of {} changed".format(*flagged.agg(["sum", "size"]).values.flat)
        )
    print(f"{title}, {len(table)} words: {'; '.join(scores)}", flush=True)


if __name__ == "__main__":
    methods = {method.__name__: method for method in (contexts, meanings, skip_gram)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("method", choices=methods)
    parser.add_argument("sets", nargs="*", default=["semeval_en", "nordiachange1"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--uses", type=int, help="the most sentences of a word in a group")
    arguments = parser.parse_args()
    for name in arguments.sets:
        for seed in arguments.seeds:
            labeled, gold = read(arguments.data / "judged" / name, arguments.uses, seed)
            report(f"{name}, seed {seed}", methods[arguments.method](labeled, list(gold.index), seed), gold)
