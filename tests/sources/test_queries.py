"""Loading from a query: what real graphs return, and that the user's nodes stay as they are."""

import datetime
import json

import pytest
import pytz
from hypothesis import given
from hypothesis import strategies as st
from neo4j.spatial import CartesianPoint, WGS84Point
from neo4j.time import DateTime, Duration

import ise_graph as ise
from ise_graph.graph.database import store_of
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.store.sources import compare_links, relink, run_query
from ise_graph.store.values import from_json, to_json
from ise_graph.store.writer import locked
from tests.sources.conftest import counts

TYPED = {
    "day": "date('2024-02-29')",
    "zoned": "datetime('2024-10-27T02:30:00.123456789+01:00[Europe/Berlin]')",
    "offset": "datetime('2024-01-01T00:00:00-03:30')",
    "local": "localdatetime('2024-01-01T00:00:00')",
    "clock": "time('12:30:00+02:00')",
    "span": "duration('P1M2DT3.5S')",
    "place": "point({latitude: 52.5, longitude: 13.4})",
    "days": "[date('2020-01-01'), date('2021-01-01')]",
    "scores": "[1, 2]",
    "flag": "false",
    "code": "'007'",
    "written": "'[1, 2]'",
}


def test_links_never_block_and_the_user_s_nodes_never_change(db, name, shop):
    before = shop.nodes()
    graph = ise.load(cypher=shop.query, name=name, db=db)
    shop.assert_mirrored_by(graph)
    assert graph.labeled().corpus.documents[1].metadata == {"day": datetime.date(2021, 1, 1)}
    [[element]] = shop.run("MATCH (r:Review {id: 0}) RETURN elementId(r)")
    stored = shop.run(
        "MATCH (n:IseDocument|IseCorpus) WHERE $name IN [n.corpus, n.name] RETURN n, [(n)-[r:FROM]->() | r]",
        name=name,
    )
    assert element.rpartition(":")[0] not in str(stored)
    graph.remove("0")
    shop.assert_mirrored_by(ise.load(cypher=shop.query, name=name, db=db, replace=True))
    db.drop(name)
    assert shop.nodes() == before
    assert shop.run("MATCH (:Review)-[r]-() RETURN count(r)") == [[0]]


def test_metadata_keeps_its_types_in_a_load_and_in_a_sync_that_is_cut(db, name, shop, cut):
    columns = ", ".join(f"{value} AS {key}" for key, value in TYPED.items())
    odd = "{born: date('1990-05-05'), name: 'A'} AS author, [1, 'a', null] AS mixed, [2, null] AS gaps"
    graph = ise.load(
        cypher=shop.returning(f"r.id AS id, r.text AS text, r.topic AS label, {columns}, {odd}"),
        name=name,
        db=db,
    )
    shop.run("CREATE (:Review {id: 6, text: 'a bank loan', topic: 'finance'})")
    cut(statement="changes/create_nodes")
    with pytest.raises(KeyboardInterrupt):
        graph.sync()
    assert counts(graph.sync()) == [1, 0, 0, 6, 0, 0]
    expected = TYPED | {"`author.born`": "date('1990-05-05')", "mixed": "['1', 'a']", "gaps": "[2]"}
    same = ", ".join(f"{key}: d.{key} = {value}" for key, value in expected.items())
    found = graph.query(f"MATCH (d:IseDocument {{corpus: $corpus}}) RETURN {{{same}}} AS same")["same"]
    assert found.tolist() == [{key.strip("`"): True for key in expected}] * 7


@given(
    st.dates()
    | st.times()
    | st.datetimes()
    | st.builds(
        lambda moment, zone: DateTime.from_native(pytz.utc.localize(moment).astimezone(pytz.timezone(zone))),
        st.datetimes(datetime.datetime(1980, 1, 1), datetime.datetime(2037, 1, 1)),
        st.sampled_from(["UTC", "Europe/Berlin", "Asia/Kolkata", "America/St_Johns"]),
    )
    | st.builds(Duration, **dict.fromkeys(["months", "days", "nanoseconds"], st.integers(-(10**10), 10**10)))
    | st.builds(CartesianPoint, st.lists(st.floats(-9, 9), min_size=2, max_size=3))
    | st.builds(WGS84Point, st.lists(st.floats(-9, 9), min_size=2, max_size=3))
)
def test_a_typed_value_survives_json(value):
    [back] = from_json(json.loads(json.dumps(to_json([value]))))
    assert back == value
    assert to_json(back) == to_json(value)


def test_null_texts_missing_ids_and_any_number_of_nodes(db, name, shop):
    shop.run("MATCH (r:Review {id: 0}) SET r.text = null")
    nodes = "CASE r.id WHEN 1 THEN null WHEN 2 THEN COLLECT { MATCH (o:Review) RETURN o } ELSE r END AS node"
    query = shop.returning(f"nullIf(r.id, 5) AS id, r.text AS text, r.topic AS label, r.day AS day, {nodes}")
    graph = ise.load(cypher=query.replace(":Review", f":{shop.label}"), name=name, db=db)
    found = graph.query(
        "MATCH (d:IseDocument {corpus: $corpus}) "
        "RETURN d.text = '' AS empty, COUNT { (d)-[:FROM]->() } AS links ORDER BY d.ise_position"
    )
    assert found.to_dict("list") == {"empty": [True] + [False] * 5, "links": [1, 0, 6, 1, 1, 1]}
    shop.run("MATCH (r:Review {id: 5}) SET r.day = date('2000-01-01')")
    assert counts(graph.sync()) == [0, 1, 0, 5, 0, 0]


def test_far_dates_and_bytes_are_read_as_text_and_their_nodes_are_linked(db, name, shop):
    shop.run("MATCH (r:Review {id: 0}) SET r.far = date({year: 12000}), r.raw = $raw", raw=b"plain")
    query = shop.query.replace("r AS node", "r.far AS far, r.raw AS raw, r AS node")
    graph = ise.load(cypher=query, name=name, db=db)
    metadata = graph.labeled().corpus.documents[0].metadata
    assert (metadata["far"], metadata["raw"]) == ("+12000-01-01", "plain")
    assert counts(graph.sync()) == [0, 0, 0, 6, 0, 0]


def test_our_own_nodes_are_left_out(db, name, shop, caplog):
    match = f"MATCH (r:{shop.label}|Document) WHERE coalesce(r.corpus, '{name}') = '{name}' "
    columns = "RETURN r.id AS id, r.text AS text, r.topic AS label"
    graph = ise.load(cypher=match + columns + ", r AS node", name=name, db=db)
    assert counts(graph.sync()) == [0, 0, 0, 6, 0, 0]
    assert "6 rows are left out" in caplog.text
    with pytest.raises(InputError, match=r"label Document too.*NOT d:IseDocument"):
        graph.sync(cypher=match + columns)
    assert counts(graph.sync(cypher=f"{match}AND NOT r:IseDocument {columns}"))[:4] == [0, 0, 0, 6]


def test_a_refit_keeps_the_links_and_a_reused_id_gets_none(db, name, shop):
    graph = ise.load(cypher=shop.query, name=name, db=db, topics=2, iterations=5)
    assert graph.remove(["0", "1"], refit=True)["refitted"]
    links = "MATCH (d:IseDocument)-[:FROM]->(r:Review) RETURN d.id, r.id ORDER BY r.id"
    assert shop.run(links) == [[str(id), id] for id in range(2, 6)]
    [[target]] = run_query(store_of(db).connection, shop.returning("r AS node SKIP 1 LIMIT 1")).targets
    # As if the node had been deleted, and another of the same label had been given its id.
    shop.run("MATCH (r:Review {id: 1}) SET r = {id: 99, text: 'another review'}")
    with locked(graph._stored) as writer:
        relink(writer, compare_links(writer, {"2": [target]}))
    assert shop.run(links) == [[str(id), id] for id in range(3, 6)]
    assert graph.sync(dry_run=True)["held_back"] == 1  # the refit has kept that "0" was removed


REFUSED = [
    ("MATCH (r:Review) SET r.text = 'x' RETURN r.text AS text", "may only read"),
    ("MATCH (r:Review {id: -1}) DELETE r RETURN 'x' AS text", "may only read"),
    ("MATCH (r:Review) CALL (r) { SET r.text = 'x' } IN TRANSACTIONS RETURN 'x' AS text", "may only read"),
    ("CREATE INDEX FOR (r:Review) ON (r.id)", "may only read"),
    ("TERMINATE TRANSACTIONS 'neo4j-transaction-0' YIELD message RETURN message AS text", "may only read"),
    ("CALL db.clearQueryCaches() YIELD value RETURN value AS text", "may only read"),
    ("MATCH (r:Review RETURN r", "refused the statement"),
    ("MATCH (r:Review {id: $id}) RETURN r.text AS text", "parameter"),
    ("MATCH (r:Review {id: -1}) RETURN r.text AS text", "found no documents"),
    ("MATCH (r:Review) RETURN r AS node", "returns no text"),
    ("MATCH (r:Review) RETURN r.text AS text, r.id AS node", "Return a node in it"),
    ("MATCH (r:Review) RETURN r.text AS text, r.id % 2 AS id", "query's result has duplicate ids.*collect"),
    (" ", "text of a query"),
]


def test_bad_queries_are_refused_and_change_nothing(db, name, shop):
    before = shop.nodes()
    for query, message in REFUSED:
        with pytest.raises(InputError, match=message):
            ise.load(cypher=query.replace(":Review", f":{shop.label}"), name=name, db=db)
    for options, message in [
        ({"cypher": ["RETURN 1"]}, "text of a query"),
        ({"cypher": shop.query, "source": "reviews.csv"}, "one source"),
        ({"cypher": shop.query, "delimiter": ";"}, "no file"),
        ({"cypher": shop.query, "name": None}, "Name the corpus"),
        ({}, "Name the files"),
    ]:
        with pytest.raises(InputError, match=message):
            ise.run(**{"name": name, "db": db} | options)
    assert shop.nodes() == before
    with pytest.raises(NotFoundError):
        db.graph(name)
