"""Values that Neo4j holds and Python does not."""

import neo4j

from ise_graph.store.values import readable

FAR = {
    "date('+10000-01-02')": "+10000-01-02",
    "date('+999999999-12-31')": "+999999999-12-31",
    "date('0000-12-31')": "0000-12-31",
    "localdatetime('-0044-03-15T10:30:00.5')": "-0044-03-15T10:30:00.500000000",
    "datetime('9999-12-31T23:59:59-05:00')": "+10000-01-01T04:59:59Z",
    "[datetime('+10000-01-01T00:00Z')]": ["+10000-01-01T00:00:00Z"],
    "{until: date('+10000-01-02'), code: $binary}": {"until": "+10000-01-02", "code": "ff00"},
    "$text": "café",
}


def test_far_dates_and_bytes_are_read_as_text(address):
    query = "RETURN " + ", ".join(f"{value} AS c{at}" for at, value in enumerate(FAR))
    login = address.username, address.password
    with neo4j.GraphDatabase.driver(address.uri, auth=login, telemetry_disabled=True) as driver:
        (record,) = driver.execute_query(query, binary=b"\xff\0", text="café".encode()).records
    assert list(readable(record, "node").values()) == list(FAR.values())
