"""Hits in the wrong meaning, beside Neo4j's full-text index and a sentence encoder; and the time of a search.

    python -m benchmarks.search DATA [--words tuning|test] [--keep]
    python -m benchmarks.search DATA --time CORPUS

The documents are up to 80 training sentences of each sense in CoarseWSD-20, without their labels. A question
is a test sentence, whole or cut to three words on each side of the ambiguous one. A hit is right if it has
that word in the same sense, and wrong if in another. Every second word is for tuning. --time asks a stored
corpus for parts of the sentences of 20 Newsgroups.
"""

import argparse
import time
from pathlib import Path

import neo4j
import numpy as np
import onnxruntime
import pandas as pd
from huggingface_hub import hf_hub_download
from neo4j_graphrag.embeddings import Embedder
from neo4j_graphrag.retrievers import VectorRetriever
from neo4j_graphrag.retrievers.base import Retriever
from neo4j_graphrag.types import RawSearchResult
from tokenizers import Tokenizer

import ise_graph as ise
from ise_graph.graph.database import store_of
from ise_graph.retrieval import MeaningRetriever

NAME, LABEL, MODEL = "search-benchmark", "SearchBenchmark", "Xenova/all-MiniLM-L6-v2"


class Sentences(Embedder):
    def __init__(self):
        self.tokenizer, self.known = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")), {}
        self.tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def embed_query(self, text):
        if text not in self.known:
            ids = np.array([self.tokenizer.encode(text).ids])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            self.known[text] = self.session.run(None, inputs)[0][0].mean(axis=0).tolist()
        return self.known[text]


class FullText(Retriever):
    def get_search_results(self, query_text, top_k=5):
        words = " ".join(word for word in query_text.split() if word.isalnum())
        query = (
            f"CALL db.index.fulltext.queryNodes('{LABEL}Text', $words, {{limit: $k}}) YIELD node RETURN node"
        )
        found = self.driver.execute_query(
            f"{query}.id AS key, elementId(node) AS elementId", words=words, k=top_k
        )
        return RawSearchResult(records=found.records)


def stored(db, driver, documents, embedder):
    if not driver.execute_query(f"MATCH (n:{LABEL}) RETURN n.id LIMIT 1").records:
        rows = [
            {"id": d.id, "text": d.text, "vector": embedder.embed_query(d.text)}
            for d in documents.itertuples()
        ]
        driver.execute_query(f"UNWIND $rows AS row CREATE (n:{LABEL}) SET n = row", rows=rows)
    analyzer = "OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}"
    for index in (
        f"FULLTEXT INDEX {LABEL}Text IF NOT EXISTS FOR (n:{LABEL}) ON EACH [n.text] {analyzer}",
        f"VECTOR INDEX {LABEL} IF NOT EXISTS FOR (n:{LABEL}) ON n.vector",
    ):
        driver.execute_query(f"CREATE {index}")
    driver.execute_query("CALL db.awaitIndexes()")
    if NAME not in set(db.corpora()["name"]):
        source = f"MATCH (n:{LABEL}) RETURN n.id AS id, n.text AS text, 'all' AS label, n AS node"
        ise.load(cypher=source, name=NAME, db=db, language="en", compact=True)
    if not db.graph(NAME).status()["meanings"]:
        db.graph(NAME).store_meanings()
    return db.graph(NAME)


def questions(table, words):
    chosen = sorted(set(table["word"]))[words == "test" :: 2]
    for use in (
        table[(table["split"] == "test") & table["word"].isin(chosen)].groupby("label").head(3).itertuples()
    ):
        left, right = (
            [w for w in side.split() if w.isalnum()] for side in (use.text[: use.start], use.text[use.end :])
        )
        yield "sentence", use.text, use
        yield "7 words", " ".join([*left[-3:], use.word, *right[:3]]), use


def quality(db, data, words, keep):
    table = pd.read_json(data / "judged/coarsewsd20/docs.jsonl.xz", lines=True).sample(frac=1, random_state=0)
    documents = table[table["split"] == "train"].groupby("label").head(80).set_index("id", drop=False)
    address, embedder, rows = store_of(db).connection.address, Sentences(), []
    login = {"auth": (address.username, address.password), "telemetry_disabled": True}
    with neo4j.GraphDatabase.driver(address.uri, notifications_min_severity="OFF", **login) as driver:
        graph = stored(db, driver, documents, embedder)
        systems = {
            "full text": FullText(driver),
            "sentence encoder": VectorRetriever(driver, LABEL, embedder, ["id"]),
        }
        systems |= {f"{name}, filtered": MeaningRetriever(graph, own) for name, own in systems.items()}
        systems["graph.search"] = MeaningRetriever(graph)
        for form, text, use in questions(table, words):
            for name, system in systems.items():
                found = system.get_search_results(query_text=text, top_k=10).records
                hits = documents.loc[[r.get("key") or r.get("document") or r["node"]["id"] for r in found]]
                right = (hits["label"] == use.label).sum()
                wrong = (hits["word"] == use.word).sum() - right
                rows.append(
                    (form, name, wrong, right, right / min(10, (documents["label"] == use.label).sum()))
                )
        if not keep:
            db.drop(NAME)
            for cleaning in (f"DROP INDEX {LABEL}", f"DROP INDEX {LABEL}Text", f"MATCH (n:{LABEL}) DELETE n"):
                driver.execute_query(cleaning)
    scores = pd.DataFrame(rows, columns=["question", "system", "wrong", "right", "recall"])
    print(f"{len(documents):,} documents, {len(rows) // 10} questions a form; of ten hits:")
    print(scores.groupby(["question", "system"]).mean().round(2).to_string())


def speed(graph, data):
    random, texts = np.random.default_rng(0), pd.read_json(data / "20ng/test.jsonl.xz", lines=True)["text"]
    bodies = [[word for word in text.partition("\n\n")[2].split() if word.isalpha()] for text in texts[::25]]
    for length in (8, 1, 4, 8, 20):  # the first round warms the model and the server
        times, before = [], time.process_time()
        for body in [body for body in bodies if len(body) > 60][:25]:
            text, started = " ".join(body[(at := random.integers(40)) : at + length]), time.monotonic()
            graph.search(text)
            times.append(1000 * (time.monotonic() - started))
        (least, median), busy = np.quantile(times, [0, 0.5]), (time.process_time() - before) / len(times)
        print(
            f"{length} words: median {median:.0f} ms, least {least:.0f}; {1000 * busy:.0f} ms of client CPU"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", choices=["tuning", "test"], default="test")
    parser.add_argument(
        "--keep", action="store_true", help="Leave the corpus and the indexes for another run."
    )
    parser.add_argument("--time", metavar="CORPUS")
    options = parser.parse_args()
    with ise.connect() as db:
        if options.time:
            speed(db.graph(options.time), options.data)
        else:
            quality(db, options.data, options.words, options.keep)


if __name__ == "__main__":
    main()
