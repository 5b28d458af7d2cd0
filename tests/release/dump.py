"""A corpus's nodes, relationships and indexes as a file, through the driver alone."""

import base64
import gzip
import json
import re
import uuid
from collections import defaultdict
from pathlib import Path

from neo4j.time import DateTime

_NODES = "MATCH (n) WHERE n.corpus = $name OR (n:IseCorpus AND n.name = $name)"
_HERE = Path(__file__).resolve().parent.as_posix()  # a corpus knows its source by an absolute path
_VECTORS = ("vector_a", "vector_b", "embedding")  # stored as float32, which a parameter cannot be


def write_dump(session, name, schema, file):
    """`schema` holds the statements that make the constraints and indexes which all corpora share."""
    nodes = [row["n"] for row in session.run(f"{_NODES} RETURN n", name=name)]
    places = {node.element_id: place for place, node in enumerate(nodes)}
    edges = [row["r"] for row in session.run(f"{_NODES} MATCH (n)-[r]->() RETURN r", name=name)]
    (uid,) = [node["uid"] for node in nodes if "IseCorpus" in node.labels]
    indexes = session.run("SHOW INDEXES YIELD name, createStatement WHERE name CONTAINS $uid", uid=uid)
    content = {
        "uid": uid,
        "schema": schema,
        "indexes": [row["createStatement"] for row in indexes],
        "nodes": [(sorted(node.labels), dict(node)) for node in nodes],
        "edges": [
            (edge.type, places[edge.start_node.element_id], places[edge.end_node.element_id], dict(edge))
            for edge in edges
        ],
    }
    text = json.dumps(content, default=_encoded).replace(_HERE, "$HERE")
    file.write_bytes(gzip.compress(text.encode(), mtime=0))


def restore_dump(session, name, file):
    """Store the corpus again as it was, but for its name and its uid."""
    text = gzip.decompress(file.read_bytes()).decode().replace("$HERE", _HERE)
    text = text.replace(json.loads(text)["uid"], uid := uuid.uuid4().hex[:12])
    content = json.loads(text, object_hook=_decoded)
    for statement in [*content["schema"], *content["indexes"]]:
        session.run(statement).consume()
    nodes, edges, ids = defaultdict(list), defaultdict(list), {}
    for place, (labels, properties) in enumerate(content["nodes"]):
        properties["name" if "IseCorpus" in labels else "corpus"] = name
        vectors = [[key, properties.pop(key)] for key in _VECTORS if key in properties]
        nodes[":".join(labels)].append({"place": place, "properties": properties, "vectors": vectors})
    with session.begin_transaction() as transaction:
        for labels, rows in nodes.items():
            create = (
                f"UNWIND $rows AS row CREATE (n:{labels}) SET n = row.properties WITH n, row CALL (n, row) "
                "{ UNWIND row.vectors AS v CALL db.create.setNodeVectorProperty(n, v[0], v[1]) } "
                "RETURN row.place, elementId(n)"
            )
            ids |= dict(transaction.run(create, rows=rows).values())
        for kind, start, end, properties in content["edges"]:
            edges[kind].append([ids[start], ids[end], properties])
        for kind, rows in edges.items():
            create = (
                "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] "
                f"MATCH (b) WHERE elementId(b) = row[1] CREATE (a)-[r:{kind}]->(b) SET r = row[2]"
            )
            transaction.run(create, rows=rows).consume()
    for index in re.findall(rf"ise_{uid}_\w+", " ".join(content["indexes"])):
        session.run("CALL db.awaitIndex($index)", index=index).consume()


def _encoded(value):
    if isinstance(value, DateTime):
        return {"$time": value.iso_format()}
    return {"$bytes": base64.b64encode(value).decode()}


def _decoded(value):
    if "$time" in value:
        return DateTime.from_iso_format(value["$time"])
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
