"""What --min-edge-weight saves, and what it costs in quality.

    python benchmarks/speed_pruning.py DATA

DATA holds 20ng/train.jsonl.xz and 20ng/test.jsonl.xz. A second seed shows how much is only noise.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

import ise_graph as ise
from ise_graph.sense.model.pooling import Pooling

RUNS = [(1, 1), (2, 1), (1, 2)]  # minimum weight, seed
PROBES = 1000
MIN_COUNT = 20


def micro_f1(embedding, train, test):
    features = list(map(Pooling(embedding, train), (train, test)))
    labels = [[document.label for document in corpus.documents] for corpus in (train, test)]
    return 100 * RidgeClassifier().fit(features[0], labels[0]).score(features[1], labels[1])


def nearest(embedding):
    """The ten nearest senses of a fixed sample of senses, among those that are not rare."""
    vectors = normalize(embedding.vectors[embedding.vocabulary.sense_counts >= MIN_COUNT])
    probes = np.random.default_rng(0).choice(len(vectors), PROBES, replace=False)
    cosines = vectors[probes] @ vectors.T
    cosines[np.arange(PROBES), probes] = -1
    return [set(row) for row in np.argpartition(-cosines, 10)[:, :10].tolist()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "20ng"
    train = ise.read(folder / "train.jsonl.xz")
    test = ise.read(folder / "test.jsonl.xz", tokenizer=train.tokenizer)
    labeled, first = ise.recognize(train, "category"), None
    for weight, seed in RUNS:
        network = ise.build_network(labeled, min_edge_weight=weight)
        embedding = ise.train(network, seed=seed)
        neighbors = nearest(embedding)
        first = first or neighbors
        shared = np.mean([len(ours & theirs) for ours, theirs in zip(neighbors, first, strict=True)])
        print(
            f"minimum weight {weight}, seed {seed}: {network.sense_context.nnz:,} edges, "
            f"micro-F1 {micro_f1(embedding, train, test):.1f}, {shared:.1f} of 10 neighbors as in the first",
            flush=True,
        )


if __name__ == "__main__":
    main()
