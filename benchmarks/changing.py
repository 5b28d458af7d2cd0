"""Adding and removing 1% of a corpus, beside a full load of it through Bolt.

    python benchmarks/changing.py DATA [--documents N]

DATA holds 20ng/train.jsonl.xz. The run uses a throwaway local server.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import ise_graph as ise
from ise_graph.server import LocalServer


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, help="Use a random sample of this many.")
    arguments = parser.parse_args()
    corpus = ise.read(arguments.data / "20ng" / "train.jsonl.xz")
    rows = np.random.default_rng(1).permutation(len(corpus))[: arguments.documents]
    added, first = (corpus.select(np.sort(part)) for part in np.split(rows, [len(rows) // 100]))

    with tempfile.TemporaryDirectory() as home:
        server = LocalServer(home)
        try:
            address = server.start()
            # Given as an address, the server is not taken for the local one, whose loads use the importer.
            with ise.connect(address.uri, username=address.username, password=address.password) as db:
                graph, load = timed(lambda: db.load("news", ise.recognize(first)))
                print(
                    f"load {len(first):,} documents, {graph.status()['edges']:,} edges: {load:.1f} s",
                    flush=True,
                )
                _, add = timed(lambda: graph.add(added))
                print(f"add {len(added):,}: {add:.1f} s, {add / load:.3f} of the load", flush=True)
                problems, check = timed(graph.check)
                print(f"check: {check:.1f} s, {len(problems)} problems", flush=True)
                _, remove = timed(lambda: graph.remove(document.id for document in added.documents))
                print(f"remove {len(added):,}: {remove:.1f} s, {remove / load:.3f} of the load", flush=True)
                assert graph.export() == ise.build_network(ise.recognize(first))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
