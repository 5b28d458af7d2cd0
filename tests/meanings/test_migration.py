"""Meanings that 346cea6 stored: "light" with a merge and a name, and "price" by the corpus encoder."""

import json
import os

import neo4j
import pytest

from tests.release.dump import restore_dump
from tests.release.stored import ARTEFACTS

RECORDED = json.loads((ARTEFACTS / "346cea6/meanings.json").read_text(encoding="utf-8"))


@pytest.fixture
def graph(address, db, name):
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver,
        driver.session(database=os.environ.get("NEO4J_TEST_DATABASE")) as session,
    ):
        restore_dump(session, name, ARTEFACTS / "346cea6/graph-with-meanings.json.gz")
    return db.graph(name)


def lines(graph, word):
    return graph.concordance(word)[["document", "start", "meaning", "name"]].to_numpy().tolist()


def test_they_open_whole_and_take_new_documents(graph):
    assert {word: lines(graph, word) for word in RECORDED} == RECORDED
    assert graph.check().empty
    assert graph.tag("The bulb gives a soft light.").query("word == 'light'")["name"].tolist() == ["glow"]

    graph.add_files(ARTEFACTS / "more.csv")
    for word, before in RECORDED.items():
        assert [line for line in lines(graph, word) if line[0].startswith("r")] == before
    found = graph.concordance("light")
    new, old = (found[found["document"].str.startswith(letter)] for letter in "mr")
    assert {*zip(new["identity"], new["meaning"], strict=True)} <= {
        *zip(old["identity"], old["meaning"], strict=True)
    }
    assert (new["name"] == "glow").tolist() == (new["identity"] == "lamps").tolist()
    assert graph.check().empty

    graph.store_meanings(replace=True)
    assert set(graph.concordance("light", identity="lamps")["name"]) == {"glow"}
    assert len(graph.most_similar("light", meaning="glow")) > 0
    assert graph.check().empty
