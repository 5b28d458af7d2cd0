from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.network import building as network_module
from ise_graph.sense.network.contexts import marking_contexts

tagged_documents = st.lists(
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "c", "é", "zz", "字"]), st.sampled_from("XYZ")), max_size=12
    ),
    min_size=1,
    max_size=6,
)


def labeled(documents):
    pairs = [pair for document in documents for pair in document]
    words, tags = (list(dict.fromkeys(pair[side] for pair in pairs)) for side in (0, 1))
    corpus = ise.Corpus(
        [ise.Document(str(row), "") for row in range(len(documents))],
        words,
        np.array([words.index(word) for word, _ in pairs], np.int32),
        np.cumsum([0, *map(len, documents)]),
        ise.Tokenizer(),
    )
    return ise.LabeledCorpus(corpus, "tags", tags, np.array([tags.index(tag) for _, tag in pairs], np.int32))


def tagged(**texts):
    return labeled([[(word, tag) for word in text.split()] for tag, lines in texts.items() for text in lines])


def named(network, matrix, columns):
    senses, edges = network.vocabulary.table(), matrix.tocoo()
    return {
        (senses["word"][row], senses["identity"][row], columns[column]): weight
        for row, column, weight in zip(edges.row, edges.col, edges.data, strict=True)
    }


@given(tagged_documents, st.integers(1, 14), st.integers(1, 4), st.sampled_from([1, 30, 10**6]))
def test_networks_equal_a_brute_force_count(documents, window, min_count, block):
    counts = Counter(word for document in documents for word, _ in document)
    kept = [[pair for pair in document if counts[pair[0]] >= min_count] for document in documents]
    if not any(kept):
        with pytest.raises(InputError, match="No word is left"):
            ise.build_network(labeled(documents), window=window, min_count=min_count)
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network_module, "_PAIRS_PER_BLOCK", block)
        network = ise.build_network(labeled(documents), window=window, min_count=min_count)
    names = network.vocabulary
    assert named(network, network.sense_context, names.words) == Counter(
        (*sense, context)
        for document in kept
        for here, sense in enumerate(document)
        for there, (context, _) in enumerate(document)
        if 0 < abs(here - there) <= window
    )
    assert named(network, network.sense_identity, names.identities) == Counter(
        (word, tag, tag) for document in kept for word, tag in document
    )
    assert dict(zip(names.words, names.word_counts, strict=True)) == {
        word: count for word, count in counts.items() if count >= min_count
    }
    assert network.sense_context.has_canonical_format


@given(tagged_documents.filter(any))
def test_the_order_of_documents_does_not_matter(documents):
    forward, backward = (
        ise.build_network(labeled(order), min_count=1) for order in (documents, documents[::-1])
    )
    assert forward == backward


def test_windows_never_cross_documents():
    assert ise.build_network(tagged(X=["a", "b"]), min_count=1).sense_context.nnz == 0


@pytest.mark.parametrize("setting", [{"window": 0}, {"min_count": -1}, {"window": 2.5}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ise.build_network(tagged(X=["a a"]), **setting)


def test_unknown_names_get_the_known_ones():
    names = ise.build_network(tagged(X=["degree edge"], Y=["edge"]), min_count=1).vocabulary
    with pytest.raises(NotFoundError, match="Did you mean 'degree'"):
        names.word_row("degre")
    with pytest.raises(NotFoundError, match="'X', 'Y'"):
        names.identity_row("Z")
    with pytest.raises(NotFoundError, match=r"It has senses in 'X'\."):
        names.sense_row("degree", "Y")


def test_senses_are_matched_between_vocabularies_by_name():
    old = ise.build_network(tagged(Y=["b c"], Z=["c"]), min_count=1).vocabulary
    new = ise.build_network(tagged(X=["a c"], Y=["c"], Z=["b c"]), min_count=1).vocabulary
    assert new.rows_in(old).tolist() == [-1, -1, -1, 1, 2]


def test_an_identitys_common_word_does_not_mark_its_senses():
    cars = ["car drive wheel car"] * 5 + ["car seat car door"] * 20
    network = ise.build_network(tagged(cars=cars, disks=["drive disk", "file folder"] * 9), min_count=1)
    assert marking_contexts(network, network.vocabulary.sense_rows("drive"), topn=1) == [["wheel"], ["disk"]]


def test_light_edges_are_left_out_with_a_notice(caplog):
    network = ise.build_network(tagged(X=["a b", "a b", "a c"]), min_count=1, min_edge_weight=2)
    assert named(network, network.sense_context, network.vocabulary.words) == {
        ("a", "X", "b"): 2,
        ("b", "X", "a"): 2,
    }
    assert "Left out 2 of 4 edges (33% of the weight)" in caplog.text


def test_the_fingerprint_follows_the_edges():
    first, same, edited = (ise.build_network(tagged(X=["a b c"]), min_count=1) for _ in range(3))
    edited.sense_context.data[0] = 1.5
    assert first.fingerprint == same.fingerprint != edited.fingerprint
