"""The Cypher library's latency, and the index's recall against Python's exact search.

Usage: python benchmarks/queries.py NAME, for a corpus that is loaded and embedded.
"""

import argparse
import time

import numpy as np
import pandas as pd

import ise_graph as ise
from ise_graph.graph.library import library

_WARM_UP = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--senses", type=int, default=50, help="how many senses to ask about")
    arguments = parser.parse_args()
    with ise.connect() as db:
        graph = db.graph(arguments.name)
        embedding = graph.embedding()
        questions = _questions(embedding, _WARM_UP + arguments.senses)
        cases = [(name, {}) for name in library()] + [("similar", {"across": True})]
        rows = [_measure(graph, embedding, name, options, questions) for name, options in cases]
    print(pd.DataFrame(rows).round(3).to_string(index=False))


def _questions(embedding: ise.Embedding, count: int) -> list[dict[str, str]]:
    """Senses seen 30 times or more, each with the word's commonest other identity."""
    senses = embedding.vocabulary.table().sort_values("count", ascending=False)
    common = senses[senses.duplicated("word", keep=False) & (senses["count"] >= 30)]
    return [
        {"word": word, "identity": identity, "other": others[others != identity].iloc[0]}
        for word, identity, _ in common.sample(count, random_state=0).to_numpy()
        for others in [senses["identity"][senses["word"] == word]]
    ]


def _measure(
    graph: ise.Graph,
    embedding: ise.Embedding,
    name: str,
    options: dict[str, bool],
    questions: list[dict[str, str]],
) -> dict[str, object]:
    times, recalls = [], []
    for question in questions:
        started = time.perf_counter()
        found = graph.query(name, **options, **{key: question[key] for key in library()[name].required})
        times.append(1000 * (time.perf_counter() - started))
        if name == "similar":
            exact = embedding.most_similar(question["word"], question["identity"], **options)
            recalls.append(len(found.merge(exact, on=["word", "identity"])) / len(exact))
    median, slow = np.percentile(times[_WARM_UP:], [50, 95])
    recall = np.mean(recalls) if recalls else np.nan
    return {"query": " ".join([name, *options]), "median ms": median, "95% ms": slow, "recall at 10": recall}


if __name__ == "__main__":
    main()
