"""`ise sync`, from a query and from files."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import ExistsError, InputError
from tests.meanings.conftest import themes, write
from tests.release.stored import ARTEFACTS, SHOP
from tests.sources.conftest import counts

PAGE = Path(__file__).parents[2] / "docs" / "cypher.md"


def revision(graph):
    return graph.query("MATCH (c:IseCorpus {name: $corpus}) RETURN c.revision AS revision")["revision"][0]


@pytest.mark.parametrize("compact", [False, True])
def test_a_sync_makes_the_corpus_equal_to_its_query(db, name, shop, compact):
    graph = ise.load(cypher=shop.query, name=name, db=db, compact=compact)
    shop.change()
    before, nodes = revision(graph), shop.nodes()
    dry = graph.sync(dry_run=True)
    assert revision(graph) == before
    done = graph.sync()
    assert counts(dry) == counts(done) == [1, 2, 1, 3, 3, 0]
    assert dry["ids"] == done["ids"] == {"added": ["6"], "replaced": ["1", "2"], "removed": ["0"]}
    shop.assert_mirrored_by(graph)
    before = revision(graph)
    assert counts(graph.sync()) == [0, 0, 0, 6, 0, 0]
    assert (revision(graph), shop.nodes()) == (before, nodes)


def test_links_move_and_the_user_s_own_relationships_stay(db, name, shop):
    graph = ise.load(cypher=shop.query, name=name, db=db)
    shop.run("MATCH (d:IseDocument)-[:FROM]->(r:Review {id: 0}) CREATE (d)-[:FROM]->(r)")
    shop.run("MATCH (r:Review {id: 0}) CREATE (again:Review) SET again = properties(r), r.id = -1")
    query = shop.query.replace("ORDER BY r.id", "WHERE r.id >= 0")
    assert counts(graph.sync(cypher=query)) == [0, 0, 0, 6, 1, 1]
    links = "MATCH (:IseDocument {id: '0'})-[l:FROM]->(r:Review) RETURN r.id, l.ise_source ORDER BY r.id"
    assert shop.run(links) == [[-1, None], [0, True]]
    with pytest.raises(ExistsError, match="1 of type 'FROM'"):
        graph.sync(cypher=query.replace(">=", ">"))
    assert graph.columns["origin"]["cypher"] == query
    assert counts(graph.sync(cypher=query.replace(">=", ">"), detach=True)) == [0, 0, 1, 5, 0, 0]


def test_losing_most_of_a_corpus_takes_force(db, name, shop, command):
    command("load", "--cypher", shop.query, "--name", name)
    graph = db.graph(name)
    before = revision(graph)
    for column, lost in {"r.text AS": "text", "r.topic AS": "label", "r.day AS": "day"}.items():
        with pytest.raises(InputError, match=rf"take '{lost}' from 6 of the 6 .* force=True"):
            graph.sync(cypher=shop.query.replace(column, "r.renamed AS"))
    with pytest.raises(InputError, match="True or False"):
        graph.sync(dry_run="no")
    shop.run("MATCH (r:Review) WHERE r.id > 1 DETACH DELETE r")
    assert "delete 4 of the 6" in command("sync", name, code=2)
    assert command("sync", name, "--dry-run", "--json")["needs_force"]
    shop.run("MATCH (r:Review) DETACH DELETE r")
    assert "delete 6 of the 6" in command("sync", name, code=2)
    assert revision(graph) == before
    assert command("sync", name, "--force", "--json")["documents"] == 0
    shop.fill()
    assert counts(graph.sync()) == [6, 0, 0, 0, 6, 0]
    shop.assert_mirrored_by(graph)


def test_files_are_found_again_and_meanings_follow(db, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old, new = write(), write(6, 1, "new")
    old[:45].to_csv("a.csv", sep="~", index=False)
    old[45:].to_csv("b.csv", sep="~", index=False)
    graph = ise.load("*.csv", name=name, db=db, delimiter="~", language="en", compact=True)
    graph.store_meanings("bank", encoder="corpus")
    numbers = themes(graph)
    old[45:85].to_csv("b.csv", sep="~", index=False)
    new.to_csv("c.csv", sep="~", index=False)
    monkeypatch.chdir(tmp_path.parent)
    assert counts(graph.sync()) == [6, 0, 5, 85, 0, 0]
    assert themes(graph) == numbers
    mentions = pd.concat([old[:85], new])["text"].str.count("Bank").sum()
    assert graph.query("meanings", word="bank")["count"].sum() == mentions
    assert graph.check().to_dict("records") == []
    assert graph.sync(tmp_path / "[ab].csv")["removed"] == 6
    assert graph.columns["origin"]["given"] == {"delimiter": "~"}
    for file in ("a.csv", "b.csv"):
        (tmp_path / file).unlink()
    with pytest.raises(InputError, match=r"\[ab\]\.csv"):
        graph.sync()


def test_a_released_graph_takes_a_source_without_a_reload(released_graph, empty_shop, command):
    graph, more = released_graph, ARTEFACTS / "more.csv"
    created, vectors = graph.status()["created"], graph.embedding().vectors
    assert "no source on record" in command("sync", graph.name, code=2)
    assert counts(command("sync", graph.name, SHOP, more, "--dry-run", "--json"))[::2] == [6, 0, 0]
    total = graph.status()["documents"]
    assert counts(command("sync", graph.name, SHOP, "--json")) == [0, 0, 0, total, 0, 0]
    assert counts(graph.sync()) == [0, 0, 0, total, 0, 0]

    rows = pd.concat([pd.read_csv(SHOP)[1:], pd.read_csv(more)]).to_dict("records")
    empty_shop.run("UNWIND $rows AS row CREATE (r:Review) SET r = row", rows=rows)
    query = empty_shop.returning(", ".join(f"r.{key} AS {key}" for key in rows[0]) + ", r AS node")
    assert counts(graph.sync(cypher=query)) == [6, 0, 1, total - 1, total + 5, 0]
    assert counts(graph.sync()) == [0, 0, 0, total + 5, 0, 0]
    assert graph.check().to_dict("records") == []
    assert graph.status()["created"] == created
    assert (graph.embedding().vectors == vectors).all()


@pytest.mark.slow
def test_the_tutorial(db, name, empty_shop, command):
    tutorial = PAGE.read_text("utf-8").split("\n## Text that is already in Neo4j")[1].split("\n## ")[0]
    tutorial = re.sub(r"\breviews\b", name, tutorial).replace(":Review", f":{empty_shop.label}")
    outputs = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
        if language == "cypher":
            outputs.append(db.write(code))
        else:
            outputs += [command(*shlex.split(line)) for line in re.split(r"(?m)^ise ", code)[1:]]
    _, run, senses, joined, _, dry, done, embedded = outputs
    assert "120 documents" in run
    assert "lamps" in senses
    assert joined["r.id"].tolist() == [119, 118, 115]
    assert all("1 added, 1 replaced, 1 removed, 118 unchanged" in output for output in (dry, done))
    assert "published run 2" in embedded
    assert "0 added, 0 replaced, 0 removed" in command("sync", name)
    assert "nothing to do" in command("embed", name, "--if-changed", "--warm-start")
    with pytest.raises(InputError, match="still has relationships"):
        empty_shop.run("MATCH (r:Review {id: 3}) DELETE r")
    [mention, *_] = command("concordance", name, "bulb", "--json")
    assert mention["written"].startswith("2024-")
