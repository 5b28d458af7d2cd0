from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.corpus.identities import NON_POLAR, UNLABELED, recognize_more
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.errors import InputError


def corpus_of(*rows):
    documents = [
        ise.Document(str(row), text, () if label is None else (label,))
        for row, (text, label) in enumerate(rows)
    ]
    return ise.Corpus.from_documents(documents, ise.Tokenizer())


def senses(labeled):
    return [
        (labeled.corpus.words[word], labeled.identities[identity])
        for word, identity in zip(labeled.corpus.tokens, labeled.token_identities, strict=True)
    ]


def more(labeled, *rows):
    known = defaultdict(Counter)
    for word, identity in senses(labeled):
        known[word][identity] += 1
    return senses(recognize_more(corpus_of(*rows), Settings.of(labeled), known))


def test_tokens_take_their_documents_category_and_the_unlabeled_are_counted(caplog):
    labeled = ise.recognize(corpus_of(("aa bb", "x"), ("", "y"), ("aa", None)))
    assert senses(labeled) == [("aa", "x"), ("bb", "x"), ("aa", UNLABELED)]
    assert "1 of 3 documents have no label" in caplog.text


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc"]), min_size=1, max_size=15), min_size=2, max_size=4),
    st.sampled_from([1, 2, 10]),
)
def test_a_word_is_polar_when_one_class_exceeds_the_rest_by_the_threshold(classes, threshold):
    def polar(word):
        for row, inside in enumerate(classes):
            rest = [token for other, tokens in enumerate(classes) if other != row for token in tokens]
            if inside.count(word) * len(rest) > threshold * rest.count(word) * len(inside):
                return True
        return False

    corpus = corpus_of(*((" ".join(tokens), f"c{row}") for row, tokens in enumerate(classes)))
    assert senses(ise.recognize(corpus, "sentiment", threshold=threshold)) == [
        (word, f"c{row}" if polar(word) else NON_POLAR)
        for row, tokens in enumerate(classes)
        for word in tokens
    ]


def test_a_users_neutral_is_not_the_non_polar_identity():
    corpus = corpus_of(("film okay", "neutral"), ("film great", "pos"), ("film", None))
    assert set(senses(ise.recognize(corpus, "sentiment"))) == {
        ("film", NON_POLAR),
        ("okay", "neutral"),
        ("great", "pos"),
        ("film", UNLABELED),
    }


def test_added_documents_keep_the_polarity_of_known_words():
    labeled = ise.recognize(corpus_of(("film bad", "neg"), ("film great", "pos")), "sentiment")
    assert more(labeled, ("film bad superb", "pos")) == [
        ("film", NON_POLAR),
        ("bad", "pos"),
        ("superb", "pos"),
    ]


def test_topics_separate_subjects_repeat_by_seed_and_extend_to_new_documents():
    random = np.random.default_rng(0)
    subjects = [["cat", "dog", "fur", "paw"], ["tax", "bank", "loan", "debt"]]
    corpus = corpus_of(
        ("", None), *((" ".join(random.choice(subjects[row % 2], 30)), None) for row in range(40))
    )
    labeled = ise.recognize(corpus, "topic", topics=2, iterations=50)
    assert senses(labeled) == senses(ise.recognize(corpus, "topic", topics=2, iterations=50))
    topic = {word: identity for (word, identity), _ in Counter(senses(labeled)).most_common(8)}
    for words in subjects:
        (name,) = {topic[word] for word in words}
        assert set(name.split("_")[1:]) < set(words)
    assert {name for _, name in more(labeled, ("cat dog paw fur dog kitten", None), ("", None))} == {
        topic["cat"]
    }


@pytest.mark.parametrize(
    ("identity", "labels", "options", "advice"),
    [
        ("category", [None, None], {}, "`label`"),
        ("sentiment", ["pos", "pos"], {}, "no groups"),
        ("sentiment", ["pos", NON_POLAR], {}, "reserved"),
        ("sentiment", ["pos", "neg"], {"threshold": float("nan")}, "threshold"),
        ("tags", ["x", "y"], {}, "CoNLL-U"),
        ("topic", ["x", "y"], {"topics": 1}, "at least 2"),
        ("colour", ["x", "y"], {}, "'category'"),
    ],
)
def test_an_unsuitable_corpus_gets_advice(identity, labels, options, advice):
    with pytest.raises(InputError, match=advice):
        ise.recognize(corpus_of(*(("aa bb", label) for label in labels)), identity, **options)


def test_sentiment_says_how_few_words_it_splits_and_what_splits_all(caplog):
    corpus = ise.read(
        ["good " * 30 + "soup " * 9, "good " + "soup " * 40], label=["pos", "neg"], language="en"
    )
    ise.recognize(corpus, "sentiment")
    assert "1 of 2 words get more than one sense" in caplog.text
    assert 'identity="category"' in caplog.text


def test_what_is_no_corpus_is_refused_with_what_to_pass():
    with pytest.raises(InputError, match=r"ise\.read"):
        ise.recognize("file.csv", "category")
