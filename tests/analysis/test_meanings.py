from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.analysis.meanings import group_meanings
from ise_graph.runtime.errors import InputError


@pytest.fixture(scope="module")
def meanings(generate):
    """Four identities a group, and one of a single short document."""
    corpus = generate().corpus
    documents = [replace(d, labels=(f"{d.label}{row % 4}",)) for row, d in enumerate(corpus.documents)]
    bank = corpus.words.index("bank")
    counts = np.add.reduceat(corpus.tokens == bank, corpus.offsets[:-1], dtype=int)
    rare = int(np.flatnonzero(counts == 3)[0])
    documents[rare] = replace(documents[rare], labels=("a rare one",))
    network = ise.build_network(ise.recognize(replace(corpus, documents=documents)))
    embedding = ise.train(network, vector_size=16, samples=500_000)

    def group(word, **options):
        edges = network.sense_context[network.vocabulary.sense_rows(word)]
        return group_meanings(embedding, word, edges, **options)

    return group


def test_nine_senses_read_as_the_two_meanings_that_they_have(meanings):
    table = meanings("bank")
    assert table.meaning.tolist() == [1, 2]
    assert {row.contexts[0][:5]: sorted(row.identities) for row in table.itertuples()} == {
        "river": ["a rare one", "a0", "a1", "a2", "a3"],
        "money": ["b0", "b1", "b2", "b3"],
    }
    assert table.share.sum() == pytest.approx(1)


def test_a_word_that_all_identities_use_alike_has_one_meaning(meanings):
    assert meanings("music3").meaning.count() == 1


def test_a_rare_sense_never_makes_a_meaning_of_its_own(meanings):
    table = meanings("bank", threshold=1)
    assert table.meaning.count() == 8
    assert table[table.meaning.isna()].identities.tolist() == [["a rare one"]]
    with pytest.raises(InputError, match="threshold"):
        meanings("bank", threshold=50)
