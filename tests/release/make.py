"""Makes the artefacts of a release, with that release. Run it again only if more is to be pinned.

git clone . ../release && git -C ../release checkout COMMIT
NEO4J_URI=... NEO4J_PASSWORD=... uv run --project ../release python tests/release/make.py

The first release, f45e3bf, also writes the inputs and records its surface. A later one gets a subfolder.
"""

import json
import os
import pickle
import random
import subprocess
import tempfile
from pathlib import Path

import neo4j
import pandas as pd
import surface
from dump import write_dump

import ise_graph as ise
from ise_graph.cli.main import run

ARTEFACTS = Path(__file__).resolve().parent / "artefacts"
RELEASE = Path(ise.__file__).parent.parent
COMMIT = subprocess.check_output(["git", "-C", RELEASE, "rev-parse", "HEAD"], text=True)[:7]
FIRST = COMMIT == "f45e3bf"
FOLDER = ARTEFACTS if FIRST else ARTEFACTS / COMMIT
NAME = "release-shop"
TEXTS = ["A bright light for my desk.", "So light to carry!", "Light beer, and the parcel came late.", ""]
CONFIG = """\
json = true
min-count = 3

[run]
text = "body"
label = "product"
window = 2
vector_size = 12
samples = 20000
seed = 7

[embed]
warm-start = true
if-changed = true
workers = 1

[senses]
topn = 2
"""
_SENTENCES = {
    "lamps": (
        ["The bulb gives a warm light", "Its light shines brightly", "The shade softens the light"],
        ["on my desk", "in the dark bedroom", "when I read at night", "across the room"],
    ),
    "bags": (
        ["The bag is light to carry", "It feels light and weighs little", "The straps are light, not heavy,"],
        ["on a long hike", "with a laptop inside", "on my shoulder", "when I travel"],
    ),
    "beers": (
        ["This light beer tastes crisp", "I drink a light lager", "A light ale has fewer calories"],
        ["with dinner", "from a cold bottle", "at the pub", "on a summer evening"],
    ),
}
_ENDINGS = ["The price was fair.", "Delivery took a week.", "I asked for a refund.", "The parcel came early."]


def reviews(count, prefix):
    choose, rows = random.Random(prefix).choice, []
    for row in range(count):
        starts, places = _SENTENCES[product := list(_SENTENCES)[row % 3]]
        body = f"{choose(starts)} {choose(places)}. {choose(_ENDINGS)}"
        rows.append((f"{prefix}{row}", body, product, 2020 + row % 4, f"buyer{row % 20}"))
    return pd.DataFrame(rows, columns=["id", "body", "product", "year", "author"])


def write_inputs():
    shop = reviews(150, "r")
    shop.loc[0, "body"] += " It doesn't flicker in the café."  # words below min_count
    shop.to_csv(ARTEFACTS / "shop.csv", index=False)
    reviews(6, "m").to_csv(ARTEFACTS / "more.csv", index=False)
    (ARTEFACTS / "ratings.csv").write_text(
        "Word 1,Word 2,Human (mean)\nbeer,ale,9\nbeer,desk,1\nbag,straps,7\n"
    )
    (ARTEFACTS / "nightly.toml").write_text(CONFIG)
    return shop


def write_pickles(shop):
    """Of used estimators, so that they also hold what is cached on first use."""
    small = {"vector_size": 8, "samples": 50_000}
    classifier = ise.SenseClassifier(**small).fit(shop["body"], shop["product"])
    vectorizers = {
        "category": ise.SenseVectorizer(**small).fit(shop["body"], shop["product"]),
        "paper": ise.SenseVectorizer(preset="paper", **small).fit(shop["body"], shop["product"]),
        "topic": ise.SenseVectorizer(topics=3, **small).fit(shop["body"]),
    }
    results = {name: vectorizer.transform(TEXTS).tolist() for name, vectorizer in vectorizers.items()}
    results["classifier"] = classifier.predict_proba(TEXTS).tolist()
    classifier.explain(TEXTS[0])
    for name, value in {"classifier": classifier, "vectorizers": vectorizers}.items():
        (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(value))
    return classifier, results


def write_graph(db):
    """A graph with two runs and an analysis, and its published model."""
    reading = ["--text", "body", "--label", "product", "--id", "id"]
    reading += [] if FIRST else ["--compact", "--lemmas", "--drop", "The price was fair.", "--markup", "skip"]
    training = ["--vector-size", "8", "--samples", "200000"]
    assert run(["run", str(ARTEFACTS / "shop.csv"), "--name", NAME, "--replace", *reading, *training]) == 0
    assert run(["embed", NAME, "--seed", "2", *training]) == 0
    graph = db.graph(NAME)
    graph.analyze(topn=3, similar_to=True)
    graph.embedding().save(FOLDER / "model")
    schema = [file.read_text() for file in sorted((RELEASE / "cypher" / "schema").iterdir())]
    login = (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"])
    with (
        neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=login) as driver,
        driver.session() as session,
    ):
        write_dump(session, NAME, schema, FOLDER / "graph.json.gz")
    return graph


def main():
    FOLDER.mkdir(exist_ok=True)
    classifier, results = write_pickles(write_inputs() if FIRST else pd.read_csv(ARTEFACTS / "shop.csv"))
    with ise.connect() as db, tempfile.TemporaryDirectory() as scratch:
        graph = write_graph(db)
        recorded = {
            "texts": TEXTS,
            "estimators": results,
            "tags": graph.embedding().disambiguate(TEXTS[0], probabilities=False).to_dict("list"),
            "answers": surface.answers(graph),
        }
        if FIRST:
            recorded |= {
                "python": surface.python_names(graph.embedding()),
                "exceptions": surface.exceptions(),
                "commands": surface.commands(),
                "columns": surface.columns(db, graph, classifier),
                "outputs": surface.outputs(NAME, ARTEFACTS, scratch),
            }
        db.drop(NAME)
    # A line for each entry, so that the file can be searched.
    parts = []
    for part, entries in recorded.items():
        if isinstance(entries, dict):
            lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
            parts.append(f'"{part}": {{\n{lines}\n}}')
        else:
            parts.append(f'"{part}": {json.dumps(entries)}')
    (FOLDER / "recorded.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main()
