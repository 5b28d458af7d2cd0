"""Trains on a file and prints a digest of each result. The tests run it with the release too."""

import hashlib
import json
import sys

import ise_graph as ise

JOBS = {"category": {}, "topic": {"topics": 3, "iterations": 20}}


def digests(file, preset):
    corpus, found = ise.read(file, text="body", label="product", preset=preset), {}
    for kind, options in JOBS.items():
        network = ise.build_network(ise.recognize(corpus, kind, **options))
        cold = ise.train(network, seed=3)
        warm = ise.train(network, seed=4, initial=cold)
        for start, embedding in {"cold": cold, "warm": warm}.items():
            for part in ("vectors", "context_vectors", "identity_vectors"):
                found[f"{kind}, {start}, {part}"] = hashlib.sha256(
                    getattr(embedding, part).tobytes()
                ).hexdigest()
    return found


if __name__ == "__main__":
    print(json.dumps({preset: digests(sys.argv[1], preset) for preset in ("paper", "default")}))
