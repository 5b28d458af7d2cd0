import uuid

import pytest

import ise_graph as ise
from tests.changes.conftest import cut  # noqa: F401
from tests.cli.conftest import command  # noqa: F401

TEXTS = {"finance": "the bank lends money", "nature": "we fish from the river bank"}


class Shop:
    """Six nodes of the user's, under a label that no other test has. In Cypher, that is written :Review."""

    def __init__(self, db):
        self.db, self.label = db, f"Sources{uuid.uuid4().hex[:12]}"
        self.query = self.returning("r.id AS id, r.text AS text, r.topic AS label, r.day AS day, r AS node")

    def returning(self, columns):
        return f"MATCH (r:{self.label}) WITH r ORDER BY r.id RETURN {columns}"

    def run(self, cypher, **parameters):
        return self.db.write(cypher.replace(":Review", f":{self.label}"), **parameters).to_numpy().tolist()

    def fill(self):
        rows = [
            {"id": id, "topic": topic, "text": f"{TEXTS[topic]} w{id}"}
            for id, topic in enumerate([*TEXTS] * 3)
        ]
        self.run(
            "UNWIND $rows AS row CREATE (r:Review) SET r = row, r.day = date({year: 2020 + row.id})",
            rows=rows,
        )

    def change(self):
        """0 goes, 1 has a new text, 2 a new date, 3 is made again, 4 loses its link, and 6 is new."""
        self.run("MATCH (r:Review {id: 0}) DETACH DELETE r")
        self.run("MATCH (r:Review {id: 1}) SET r.text = 'herons wade by the bank'")
        self.run("MATCH (r:Review {id: 2}) SET r.day = date('1999-12-31')")
        self.run("MATCH (r:Review {id: 3}) CREATE (again:Review) SET again = properties(r) DETACH DELETE r")
        self.run("MATCH (:Review {id: 4})<-[link:FROM]-() DELETE link")
        self.run("CREATE (:Review {id: 6, text: 'a bank loan', topic: 'finance', day: date('2026-06-06')})")

    def nodes(self):
        return self.run("MATCH (r:Review) RETURN labels(r), properties(r) ORDER BY r.id")

    def assert_mirrored_by(self, graph):
        """Each node has one document, which is linked to it alone, and the network is a fresh one."""
        found = self.run(
            "MATCH (d:IseDocument {corpus: $corpus}) "
            "RETURN d.id, [(d)-[:FROM]->(r:Review) | [r.id, r.text, r.topic, r.day] = "
            "[toInteger(d.id), d.text, d.label, d.day]] ORDER BY toInteger(d.id)",
            corpus=graph.name,
        )
        records = [node for _, node in self.nodes()]
        assert found == [[str(node["id"]), [True]] for node in records]
        fresh = ise.read(records, text="text", label="topic", tokenizer=graph.settings.tokenizer)
        assert graph.export() == ise.build_network(ise.recognize(fresh))
        assert graph.check().to_dict("records") == []


@pytest.fixture
def empty_shop(db):
    shop = Shop(db)
    yield shop
    shop.run("MATCH (r:Review) DETACH DELETE r")


@pytest.fixture
def shop(empty_shop):
    empty_shop.fill()
    return empty_shop


def counts(summary):
    return [summary[key] for key in ("added", "replaced", "removed", "unchanged", "linked", "unlinked")]
