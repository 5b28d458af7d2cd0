import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.runtime.errors import ResourceError
from ise_graph.runtime.machine import total_memory
from ise_graph.store import sizing


def labeled(documents):
    texts = [" ".join(f"w{word}" for word in document) for document in documents]
    labels = ["ab"[row % 2] for row in range(len(texts))]
    return ise.recognize(ise.read(texts, label=labels, stop_words="none"), "category")


@given(
    st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=12), min_size=2, max_size=6),
    st.integers(1, 20),
    st.integers(1, 3),
)
def test_a_small_corpus_is_counted_exactly(documents, window, floor):
    corpus = labeled(documents)
    network = ise.build_network(corpus, window=window, min_count=1)
    job = sizing.estimate(corpus, window=window, min_count=1, min_edge_weight=floor)
    mentions = sum(len(set(document)) for document in documents)
    assert (job.senses, job.edges) == (len(network.vocabulary), (network.sense_context.data >= floor).sum())
    assert job.relationships == job.edges + mentions + 2 * job.senses


def test_a_sample_of_the_senses_comes_close(monkeypatch):
    monkeypatch.setattr(sizing, "_SAMPLED_PAIRS", 100_000)
    corpus = labeled(np.random.default_rng(1).zipf(1.2, (500, 200)) % 20_000)
    edges = ise.build_network(corpus).sense_context.nnz
    assert sizing.estimate(corpus.corpus).edges == pytest.approx(edges, rel=0.05)


def test_a_job_that_will_not_fit_is_refused_with_its_estimate(tmp_path, monkeypatch):
    job = sizing.estimate(labeled([[1, 2, 1, 2], [2, 1]]))
    sizing.require_room(job, tmp_path)

    hungry = replace(job, memory=2 * total_memory())
    with pytest.raises(ResourceError, match=f"{sizing.readable_size(hungry.memory)} of memory"):
        sizing.require_room(hungry, None)

    large = replace(job, disk=2 * shutil.disk_usage(tmp_path).total)
    sizing.require_room(large, None)
    with pytest.raises(ResourceError, match=f"{sizing.readable_size(large.disk)} of disk"):
        sizing.require_room(large, tmp_path)

    monkeypatch.setenv("ISE_SKIP_SIZE_CHECK", "1")
    sizing.require_room(large, tmp_path)
