import json
from collections import Counter

import pytest

import ise_graph as ise
from ise_graph.store.connection import Transaction

RECORDS = [
    {"id": "1", "text": "the bank lends money and the bank takes money", "label": "finance", "year": 2020},
    {"id": "2", "text": "money in a bank earns interest", "label": "finance", "year": 2021},
    {"id": "3", "text": "the bank raised interest and the bank lends more", "label": "finance", "year": 2021},
    {"id": "4", "text": "we fish from the bank of the river", "label": "nature", "year": 2020},
    {"id": "5", "text": "the river floods the bank and fish swim", "label": "nature", "year": 2022},
]
NODES = """
MATCH (n:IseSense|IseWord|IseIdentity|IseDocument|IseRareWord|IseChunk {corpus: $corpus})
WITH n ORDER BY n.ise_position
RETURN labels(n) AS labels, properties(n) AS properties,
  [(n)-[r]->(t) | [type(r), properties(r), labels(t), coalesce(t.id, t.text, t.name)]] AS edges
"""


@pytest.fixture(scope="session")
def read():
    def make(records, **options):
        return ise.read(records, text="text", label="label", id="id", **{"stop_words": "none", **options})

    return make


@pytest.fixture
def records():
    return [dict(record) for record in RECORDS]


@pytest.fixture
def graph(db, name, read, records):
    return db.load(name, ise.recognize(read(records)), window=2)


@pytest.fixture(scope="session")
def contents():
    """Every node, property and relationship of a corpus, apart from its name and when it was loaded."""

    def dump(graph):
        items, order = Counter(), []
        for labels, properties, edges in graph.query(NODES).itertuples(index=False):
            del properties["corpus"]
            if properties.pop("ise_position", None) is not None:
                order.append(properties["id"])
            edges = sorted(json.dumps([*edge[:2], sorted(edge[2]), edge[3]]) for edge in edges)
            items[json.dumps([sorted(labels), properties, edges], sort_keys=True)] += 1
        status = {key: value for key, value in graph.status().items() if key not in ("name", "created")}
        return status, order, items

    return dump


@pytest.fixture
def cut(monkeypatch):
    """``cut(n)`` makes the n-th write, or use of a named statement, end as Ctrl-C would."""
    run, left = Transaction.run, Counter()

    def interrupted(self, name, /, **parameters):
        left[name] -= 1
        if left[name] == 0:
            raise KeyboardInterrupt
        return run(self, name, **parameters)

    def arm(count=1, statement="lock/mark"):
        left[statement] = count

    monkeypatch.setattr(Transaction, "run", interrupted)
    return arm
