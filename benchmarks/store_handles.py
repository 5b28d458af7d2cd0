"""What it would cost to name nodes by elementId() or by their keys, in place of the deprecated id().

    python benchmarks/store_handles.py NAME [--senses N]

NAME is a stored corpus. Nothing is written. Each figure is the best of three turns.
"""

import argparse
import time

import ise_graph as ise

SAMPLE = """
MATCH (s:IseSense {corpus: $corpus}) WITH s LIMIT $senses
RETURN id(s) AS id, elementId(s) AS element, [s.word, s.identity] AS key
"""
# For each way: how a sense is found, and how the other end of an edge is named.
WAYS = {
    "id": ("MATCH (s) WHERE id(s) = handle", "id(t)"),
    "element": ("MATCH (s) WHERE elementId(s) = handle", "elementId(t)"),
    "key": ("MATCH (s:IseSense {corpus: $corpus, word: handle[0], identity: handle[1]})", "t.text"),
}
WORK = {
    "find senses": "RETURN sum(s.count)",
    "read their edges": "WITH s MATCH (s)-[r:CO_OCCURS]->(t) RETURN collect(<end>), collect(r.weight)",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    parser.add_argument("--senses", type=int, default=5000)
    options = parser.parse_args()
    with ise.connect() as db:
        handles = db.query(SAMPLE, corpus=options.name, senses=options.senses)
        for title, work in WORK.items():
            seconds = {way: [] for way in WAYS}
            for way, (find, end) in 3 * list(WAYS.items()):
                cypher = f"UNWIND $handles AS handle {find} {work.replace('<end>', end)}"
                started = time.perf_counter()
                db.query(cypher, corpus=options.name, handles=handles[way].tolist())
                seconds[way].append(time.perf_counter() - started)
            print(
                title, {way: f"{min(each) / min(seconds['id']):.1f} times" for way, each in seconds.items()}
            )


if __name__ == "__main__":
    main()
