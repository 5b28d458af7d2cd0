"""Comparing a stored graph with the one that its documents would give."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import NON_POLAR, UNLABELED
from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.store.changes.checking_edges import EdgeCheck
from ise_graph.store.changes.checking_vectors import check_vectors
from ise_graph.store.changes.finding import ABSENT, KEYS, Finder, Key, Node, ids_of
from ise_graph.store.changes.problems import NOUNS, Problems, quote
from ise_graph.store.content import Content, rare_words
from ise_graph.store.documents import to_labeled
from ise_graph.store.nodes import Ids, read_nodes
from ise_graph.store.records import SIZES, CorpusRecord
from ise_graph.store.writer import Columns


def check(finder: Finder, record: CorpusRecord) -> pd.DataFrame:
    problems = Problems()
    if record["state"] == "changing":
        advice = f"if it was cut short, run it again, or `ise embed {shlex.quote(record['name'])}`"
        problems.one("an add or a remove is not finished", advice)
        return problems.table()
    with progress.task("Checking documents"):
        labeled = to_labeled(record, _sound(record, finder.documents(), problems))
        _check_tokens(labeled, problems)
    keys: dict[str, list[Key]] = {"documents": [[document.id] for document in labeled.corpus.documents]}
    ids = {"documents": ids_of(finder.nodes("documents", keys["documents"]))}

    # No load makes a corpus without a word, but removing documents can.
    empty = np.bincount(labeled.corpus.tokens, minlength=1).max() < record.settings.min_count
    content = None if empty else Content(labeled, record.settings)
    with progress.task("Checking nodes"):
        for kind in NOUNS:
            columns = content.columns(kind) if content else _without_words(labeled, kind)
            keys[kind] = list(zip(*(columns[name] for name in KEYS[kind]), strict=True))
            ids[kind] = _check_nodes(finder, kind, columns, keys[kind], problems)
    sizes = dict.fromkeys(SIZES, 0) | {"documents": len(labeled)}
    if content:
        edges = EdgeCheck(finder, keys, ids, problems, record["compact"] or 0).run(content)
        sizes |= {**content.counts, "tokens": content.tokens, "edges": edges}
    for name in SIZES:
        if record[name] != sizes[name]:
            example = f"{name}: {record[name]!r} on the Corpus node, {sizes[name]} by the documents"
            problems.one("corpus size differs", example)
    if record["run"] is not None:
        check_vectors(finder, record, problems)
    return problems.table()


def _sound(record: CorpusRecord, nodes: list[Node], problems: Problems) -> Iterator[Node]:
    for node in sorted(nodes, key=lambda node: str(node.get("id"))):
        try:
            labeled = to_labeled(record, [node])
            texts = [node["id"], node["text"], *labeled.corpus.words, *labeled.identities]
        except StateError:
            texts = [None]
        if all(isinstance(text, str) for text in texts):
            yield node
        else:
            problems.one("document is damaged", repr(node.get("id")))


def _check_tokens(labeled: LabeledCorpus, problems: Problems) -> None:
    corpus = labeled.corpus
    again = Corpus.from_documents(corpus.documents, corpus.tokenizer)
    tokens = pd.Index(corpus.words, dtype=object).get_indexer(again.words)[again.tokens]
    for row, document in enumerate(corpus.documents):
        own = slice(*corpus.offsets[row : row + 2])
        if not np.array_equal(corpus.tokens[own], tokens[slice(*again.offsets[row : row + 2])]):
            problems.one("document's text does not give its tokens", repr(document.id))
        if labeled.kind in ("category", "sentiment"):
            label = UNLABELED if document.label is None else document.label
            used = {labeled.identities[each] for each in np.unique(labeled.token_identities[own]).tolist()}
            if others := used - {label, NON_POLAR}:
                example = f"{document.id!r} is {label!r}, its tokens {min(others)!r}"
                problems.one("document's label is not its tokens' identity", example)


def _without_words(labeled: LabeledCorpus, kind: str) -> Columns:
    if kind == "rare_words":
        return rare_words(labeled, np.ones(len(labeled.corpus.tokens), bool))
    return {name: [] for name in KEYS[kind]}


def _check_nodes(finder: Finder, kind: str, expected: Columns, keys: list[Key], problems: Problems) -> Ids:
    """Returns the node id of each expected node."""
    noun, names = NOUNS[kind], [name for name in expected if name not in KEYS[kind]]
    stored = read_nodes(finder.connection, finder.corpus, kind, [*KEYS[kind], *names])
    rows, ids, width = {key: row for row, key in enumerate(keys)}, np.full(len(keys), ABSENT), len(KEYS[kind])
    columns: Mapping[str, list[Any]] = {name: pd.Series(expected[name]).tolist() for name in names}
    for node, *values in sorted(stored.itertuples(name=None), key=lambda row: str(row[1 : 1 + width])):
        key = tuple(values[:width])
        row = rows.get(key) if all(isinstance(part, str) for part in key) else None
        if row is None:
            problems.one(f"{noun} is not from the documents", quote(key))
            continue
        ids[row] = node
        for name, value in zip(names, values[width:], strict=True):
            if value != columns[name][row]:
                problems.one(
                    f"{noun}'s `{name}` differs", f"{quote(key)}: {value!r}, not {columns[name][row]!r}"
                )
    missing = np.flatnonzero(ids == ABSENT)
    problems.add(f"{noun} is missing", len(missing), (quote(keys[row]) for row in missing))
    return ids
