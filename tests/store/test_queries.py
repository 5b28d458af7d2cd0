"""`query` reads, and `write` is for the rest."""

import pytest

from ise_graph.runtime.errors import InputError
from tests.cli.conftest import command  # noqa: F401

COUNT = "MATCH (d:IseDocument {corpus: $corpus}) WHERE d.note = 1 RETURN count(d) AS n"
NOTE = "MATCH (d:IseDocument {corpus: $corpus}) SET d.note = 1"


def test_a_query_changes_nothing_unless_it_is_told_to(graph, command):  # noqa: F811
    with pytest.raises(InputError, match="call `write`"):
        graph.query(NOTE)
    assert "--write" in command("query", graph.name, NOTE, code=2)
    assert graph.query(COUNT)["n"][0] == 0
    command("query", graph.name, NOTE, "--write")
    assert graph.query(COUNT)["n"][0] == 6


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (n:Absent) DETACH DELETE n",
        "// why\nprofile MATCH (n:Absent) SET n.a = 1",
        "DROP INDEX absent IF EXISTS",
        "DROP USER absent IF EXISTS",
        "SHOW TRANSACTIONS YIELD transactionId AS id WHERE false TERMINATE TRANSACTIONS id YIELD message "
        "RETURN message",
        "CALL dbms.killConnections([])",
        "USE system CALL db.clearQueryCaches()",
        "RETURN COUNT { CALL db.stats.clear('QUERIES') YIELD section RETURN section } AS n",
    ],
)
def test_what_does_more_than_read_is_refused(db, cypher):
    with pytest.raises(InputError, match="only reads"):
        db.query(cypher)


@pytest.mark.parametrize(
    "cypher",
    [
        "PROFILE RETURN 'DELETE' AS profile;",
        "CYPHER 5 PROFILE RETURN 1",
        "SHOW DATABASES",
        "SHOW TRANSACTIONS",
        "CALL dbms.components()",
        "CALL db.ping()",
    ],
)
def test_what_only_reads_is_answered(db, cypher):
    assert len(db.query(cypher)) > 0


@pytest.mark.parametrize("other", [None, 0.5])
def test_long_ids_stay_exact(db, command, other):  # noqa: F811
    ids = [1234567890123456789, other]
    assert int(db.query("UNWIND $ids AS id RETURN id", ids=ids)["id"][0]) == ids[0]
    printed = command("query", f"UNWIND [{ids[0]}, {other or 'null'}] AS id RETURN id", "--json")
    assert [row["id"] for row in printed] == ids
