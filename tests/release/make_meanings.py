"""Makes the graph with stored meanings of release 346cea6. Run it with that release, as make.py says."""

import json
import os
from pathlib import Path

import neo4j
from dump import write_dump

import ise_graph as ise

ARTEFACTS = Path(__file__).resolve().parent / "artefacts"
NAME = "release-meanings"

with ise.connect() as db:
    reading = {"text": "body", "label": "product", "window": 1, "compact": True}
    graph = ise.run(
        ARTEFACTS / "shop.csv", name=NAME, db=db, replace=True, vector_size=8, samples=20_000, **reading
    )
    graph.store_meanings("light", threshold=1)
    graph.store_meanings("price", encoder="corpus")
    found = graph.concordance("light")
    lamps = found["meaning"][found["identity"] == "lamps"].value_counts().index.tolist()
    assert len(lamps) > 1
    graph.merge_meanings("light", lamps)
    graph.rename_meaning("light", lamps[0], "glow")
    recorded = {
        word: graph.concordance(word)[["document", "start", "meaning", "name"]].to_numpy().tolist()
        for word in ("light", "price")
    }
    (ARTEFACTS / "346cea6/meanings.json").write_text(json.dumps(recorded))
    schema = [file.read_text() for file in sorted(Path(ise.__file__).parents[1].glob("cypher/schema/*"))]
    login = (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"])
    with (
        neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=login) as driver,
        driver.session() as session,
    ):
        write_dump(session, NAME, schema, ARTEFACTS / "346cea6/graph-with-meanings.json.gz")
    db.drop(NAME)
