"""Rates of the Bolt path, beside one writer that makes two index seeks an edge.

    python benchmarks/store.py DATA [--documents N]

DATA holds 20ng/train.jsonl.xz. The run uses a throwaway local server.
"""

import argparse
import logging
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import neo4j
import numpy as np

import ise_graph as ise
from ise_graph.server import LocalServer

PLAIN_BATCH = 10_000
PLAIN_EDGES = 200_000
PLAIN_WRITE = """
UNWIND $rows AS row
MATCH (s:IseSense {corpus: $corpus, word: row.word, identity: row.identity})
MATCH (w:IseWord {corpus: $corpus, text: row.context})
CREATE (s)-[:CO_OCCURS {weight: row.weight}]->(w)
"""


@contextmanager
def timed(seconds, step):
    started = time.perf_counter()
    yield
    seconds[step] = time.perf_counter() - started


def plain_rate(address, corpus, network):
    """Edges a second when a run of the network's edges is written the usual way, to nodes that have none."""
    names, edges = network.vocabulary, network.sense_context.tocoo()
    rows = [
        {
            "word": names.words[names.sense_words[sense]],
            "identity": names.identities[names.sense_identities[sense]],
            "context": names.words[context],
            "weight": int(weight),
        }
        for sense, context, weight in zip(
            *(part[-PLAIN_EDGES:] for part in (edges.row, edges.col, edges.data)), strict=True
        )
    ]
    seconds = []
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        for start in range(0, len(rows), PLAIN_BATCH):
            started = time.perf_counter()
            driver.execute_query(PLAIN_WRITE, corpus=corpus, rows=rows[start : start + PLAIN_BATCH])
            seconds.append(time.perf_counter() - started)
    return PLAIN_BATCH / np.median(seconds)  # the median leaves out the JVM's warm-up


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=2500, help="how many of the 11,314 to use")
    options = parser.parse_args()
    logging.basicConfig(format="  %(message)s")
    logging.getLogger("ise_graph").setLevel(logging.INFO)

    whole = ise.recognize(ise.read(options.data / "20ng" / "train.jsonl.xz"))
    labeled = whole.select(np.sort(np.random.default_rng(1).permutation(len(whole))[: options.documents]))
    network, seconds = ise.build_network(labeled), {}
    embedding = ise.train(network, samples=1_000_000)
    with tempfile.TemporaryDirectory() as home:
        server = LocalServer(home)
        try:
            address = server.start()
            # Given a URI, a load goes through Bolt even though the store is empty.
            with ise.connect(address.uri, username=address.username, password=address.password) as db:
                db.load("plain", labeled, min_edge_weight=2**31)
                plain = plain_rate(address, "plain", network)
                with timed(seconds, "load"):
                    graph = db.load("fast", labeled)
                [written] = db.query("MATCH (:IseSense {corpus: 'fast'})-[r]->() RETURN count(r) AS n")["n"]
                for step in ("first export", "second export"):  # in the first, the JVM is still compiling
                    with timed(seconds, step):
                        exported = graph.export()
                if exported != network:
                    raise SystemExit("The export differs from the network.")
                with timed(seconds, "publish"):
                    graph.publish(embedding)
                with timed(seconds, "read back"):
                    graph.embedding()
        finally:
            server.stop()

    edges = network.sense_context.nnz + network.sense_identity.nnz
    vectors = len(embedding.vectors) + len(embedding.context_vectors)
    print(f"{len(labeled):,} documents, {written:,} relationships, {vectors:,} vectors")
    print(f"one writer, two index seeks an edge: {plain:,.0f} edges/s")
    for step, count in (("load", written), ("first export", edges), ("second export", edges)):
        rate = count / seconds[step]
        print(f"{step}, nodes included: {seconds[step]:.1f} s, {rate:,.0f} edges/s, {rate / plain:.1f} times")
    for step in ("publish", "read back"):
        print(f"{step}: {seconds[step]:.1f} s, {vectors / seconds[step]:,.0f} vectors/s")


if __name__ == "__main__":
    main()
