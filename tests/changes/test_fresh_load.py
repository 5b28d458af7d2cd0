"""Without edits, a corpus that was changed is the graph that a load of the same documents gives."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.identities.labels import by_category
from ise_graph.runtime.errors import NotFoundError

IDS = st.sampled_from("123456")
WORDS = st.lists(st.sampled_from("aaabbccdefgh"), max_size=7).map(" ".join)
LABELS = st.lists(st.sampled_from("xyz"), max_size=2, unique=True).map(tuple)
METADATA = st.dictionaries(st.sampled_from(["year", "corpus"]), st.integers(0, 1), max_size=1)
ADDITION = st.dictionaries(IDS, st.tuples(WORDS, LABELS, METADATA), min_size=1, max_size=4)
STEPS = st.lists(ADDITION | st.lists(IDS, min_size=1, max_size=4), min_size=1, max_size=4)
START = {"1": ("a b c a d a", ("x",), {"year": 0}), "2": ("b e a", ("y",), {}), "3": ("", ("z",), {})}


def labeled(documents, kind):
    corpus = Corpus.from_documents([Document(id, *rest) for id, rest in documents.items()], ise.Tokenizer())
    if kind == "category":
        return by_category(corpus)
    places = [
        (place + len(d.labels)) % 3
        for d, n in zip(corpus.documents, corpus.lengths, strict=True)
        for place in range(n)
    ]
    return ise.recognize(replace(corpus, tags=np.array(places, np.int32), tag_names=["N", "V", "A"]), "tags")


@pytest.fixture
def fresh(db, name):
    yield f"{name}-fresh"
    with suppress(NotFoundError):
        db.drop(f"{name}-fresh")


@given(
    steps=STEPS,
    kind=st.sampled_from(["category", "tags"]),
    window=st.integers(1, 3),
    min_count=st.integers(1, 3),
    min_edge_weight=st.sampled_from([1, 1, 2]),
)
@example(
    steps=[{"4": ("c f", ("z",), {})}], kind="category", window=1, min_count=2, min_edge_weight=1
)  # c rises
@example(
    steps=[["2"]], kind="category", window=1, min_count=2, min_edge_weight=1
)  # b falls, and y is emptied
@example(steps=[["1", "2", "3"], START], kind="tags", window=2, min_count=2, min_edge_weight=1)
@example(
    steps=[{"2": ("b d", ("y",), {}), "1": ("a b e a a", ("x",), {})}],
    kind="category",
    window=2,
    min_count=2,
    min_edge_weight=1,
)
@example(steps=[{"4": ("a d", ("x",), {})}, ["2"]], kind="category", window=1, min_count=1, min_edge_weight=2)
def test_any_changes_give_the_graph_of_a_fresh_load(
    db, name, fresh, contents, steps, kind, window, min_count, min_edge_weight
):
    settings = {"window": window, "min_count": min_count, "min_edge_weight": min_edge_weight, "replace": True}
    documents = dict(START)
    graph = db.load(name, labeled(documents, kind), **settings)
    for step in steps:
        if isinstance(step, dict):
            graph.add(labeled(step, kind).corpus)
            documents |= step
        else:
            graph.remove(step)
            documents = {id: rest for id, rest in documents.items() if id not in step}
    assert graph.check().to_dict("records") == []

    final = labeled(documents, kind)
    if np.bincount(final.corpus.tokens, minlength=1).max() < min_count:  # a load would refuse these
        assert [graph.status()[size] for size in ("words", "senses", "identities", "edges")] == [0] * 4
        assert graph.labeled().corpus.documents == final.corpus.documents
    else:
        assert contents(graph) == contents(db.load(fresh, final, **settings))


def test_a_change_that_is_cut_at_any_write_is_finished_once(db, name, fresh, contents, cut):
    step = {"2": ("c a f a", ("z",), {"year": 1}), "4": ("f a", ("x",), {})}
    expected = contents(db.load(fresh, labeled(START | step, "category"), window=1))
    for writes in count(1):
        graph = db.load(name, labeled(START, "category"), window=1, replace=True)
        cut(writes)
        with suppress(KeyboardInterrupt):
            graph.add(labeled(step, "category"))
            break
        graph.add(labeled(step, "category"))
        assert contents(graph) == expected
    cut(0)
    assert writes > 15
