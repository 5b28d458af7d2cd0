from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.induction import (
    Encoder,
    Inventory,
    assign,
    describe,
    estimate_seconds,
    find_many,
    find_meanings,
)
from ise_graph.induction.grouping import _fitted
from ise_graph.induction.neighbors import find_originals
from ise_graph.induction.passages import passage_at, passages_of
from ise_graph.runtime.errors import InputError
from ise_graph.text.mentions import find_mentions
from tests.induction.texts import MONEY, RIVER, TOPICS, documents

CORPUS = Encoder()


def banks_in(texts):
    return find_mentions(ise.read(texts, language="en"), "bank")


@dataclass(frozen=True)
class Counting(Encoder):
    """Gives a passage's counts of each topic's words, and notes what it was asked for."""

    runtime: str = "counting"

    def encode(self, passages):
        ASKED.extend({passage.text for passage in passages})
        counts = [[sum(w in own for w in p.text.split()) for own in TOPICS] for p in passages]
        return np.array(counts, np.float32)

    def subjects(self, texts):
        return np.ones((len(texts), 1), np.float32)


ASKED = []


def test_a_pretrained_model_tells_money_from_river(banks, pretrained):
    found = find_meanings(find_mentions(banks, "bank"), pretrained)
    assert found.numbers.tolist() == [1] * len(MONEY) + [2] * len(RIVER)
    assert "money" in found.names[0]
    assert "river" in found.names[1]
    new = banks_in(["Ducks nested on the bank of the pond.", "The bank approved our mortgage."])
    assert assign(Inventory.from_bytes(found.inventory.to_bytes()), new, pretrained).tolist() == [2, 1]


def test_calibrated_vectors_tell_them_apart_too(banks, pretrained):
    found = find_meanings(find_mentions(banks, "bank"), replace(pretrained, substitutes=False))
    assert found.numbers.tolist() == [1] * len(MONEY) + [2] * len(RIVER)


def test_a_word_used_in_one_way_has_one_meaning_named_after_it(pretrained):
    assert find_meanings(banks_in(MONEY), pretrained).names == ["bank"]


def test_a_word_does_not_depend_on_the_words_asked_with_it(banks, pretrained):
    alone = find_meanings(find_mentions(banks, "bank"), pretrained)
    *_, together = find_many(banks, ["river", "money", "bank"], pretrained)
    assert np.array_equal(alone.vectors, together.vectors)
    assert alone.inventory.to_bytes() == together.inventory.to_bytes()


def test_the_corpus_encoder_assigns_new_documents_without_the_old():
    texts, topics = documents([60, 30])
    found = find_meanings(banks_in(texts), CORPUS)
    assert np.array_equal(found.numbers, topics + 1)
    stored, new = (
        Inventory.from_bytes(found.inventory.to_bytes()),
        banks_in(["otter bank", "bank fee", "bank"]),
    )
    assert assign(stored, new, CORPUS).tolist() == [2, 1, 1]
    assert assign(stored.merged(2, 1), new, CORPUS).tolist() == [2, 2, 2]


def test_the_numbering_of_words_changes_nothing():
    corpus = ise.read(documents([40, 30])[0], language="en")
    turned = replace(corpus, words=corpus.words[::-1], tokens=len(corpus.words) - 1 - corpus.tokens)
    one, other = (find_meanings(find_mentions(c, "bank"), CORPUS) for c in (corpus, turned))
    assert (one.names, one.contexts) == (other.names, other.contexts)
    assert np.array_equal(one.vectors, other.vectors)


def test_a_group_that_cannot_be_told_again_is_no_meaning():
    vectors = np.random.default_rng(0).normal(size=(200, 50)).astype(np.float32)
    labels = np.repeat([0, 1, 2], [100, 5, 95])
    vectors[labels == 2, :10] += 3
    inventory = _fitted(vectors, labels)
    assigned = (vectors @ inventory.weights.T + inventory.biases).argmax(axis=1)
    assert (len(inventory.numbers), assigned.tolist()) == (2, [0] * 105 + [1] * 95)


def test_the_threshold_runs_from_one_meaning_to_many():
    mentions = banks_in(documents([60, 30])[0])
    counts = [len(find_meanings(mentions, CORPUS, threshold=t).names) for t in (0, 0.5, 1)]
    assert counts[:2] == [1, 2]
    assert counts[2] > 2


@pytest.mark.parametrize("options", [{"threshold": 2}, {"threshold": "fine"}, {"seed": -1}])
def test_bad_settings_are_refused(banks, options):
    with pytest.raises(InputError, match=next(iter(options))):
        find_meanings(find_mentions(banks, "bank"), CORPUS, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_that_fills_the_corpus_is_one_meaning(seed):
    texts, topics = documents([900, 100], seed)
    assert np.array_equal(find_meanings(banks_in(texts), CORPUS).numbers, topics + 1)


def test_a_frequent_word_is_assigned_without_encoding_it_all():
    texts, topics = documents([900, 400])
    ASKED.clear()
    found = find_meanings(banks_in(texts), Counting())
    assert np.array_equal(found.numbers, topics + 1)
    assert len(ASKED) < 700


def test_a_passage_is_encoded_once_for_all_its_words():
    corpus = ise.read(documents([100, 100])[0], language="en")
    find_meanings(find_mentions(corpus, "bank"), Counting())  # calibrates
    ASKED.clear()
    list(find_many(corpus, ["loan", "money", "river", "bank"], Counting()))
    assert len(ASKED) == len(set(ASKED)) == 200
    assert estimate_seconds(corpus, ["loan", "bank"], Counting()) > estimate_seconds(corpus, [], Counting())


def test_copies_count_once_and_are_all_listed(pretrained):
    found = find_meanings(banks_in(MONEY + [f"Reply {n}.\n\n> {RIVER[0]}" for n in range(30)]), pretrained)
    assert found.numbers.tolist() == [1] * 40
    assert len(found.encoded) == len(MONEY) + 1


def test_quotations_and_form_letters_are_copies():
    letter = "our bank values loyal customers, offering low rates, quick loans, friendly staff"
    texts = [
        MONEY[1],
        f"> {MONEY[1].upper()}".replace(" TO ", "\n> TO "),
        f"Ann, {letter}",
        f"Bob, {letter}",
        MONEY[2],
    ]
    assert find_originals(banks_in(texts)).tolist() == [0, 0, 2, 2, 4]


def test_a_name_shows_a_set_phrase_whole():
    texts = [
        f"{who} visited the West Bank {when}."
        for who, when in [("Al", "twice"), ("Bo", "late"), ("Cy", "alone")]
    ]
    described = describe(banks_in(MONEY + texts), np.repeat([4, 7], [len(MONEY), 3]))
    assert described[7].name.startswith("west bank")
    assert ("money", 3) in described[4].contexts


def test_a_negation_names_a_meaning_only_in_a_phrase():
    texts = [f"Not every {what} is on a bank." for what in ("river", "river mill", "river town")]
    texts += [f"There is no bank in {where}." for where in ("Rome", "Oslo", "Bern")]
    described = describe(banks_in(MONEY + texts), np.repeat([1, 2, 3], [len(MONEY), 3, 3]))
    assert ("not", 3) in described[2].contexts
    assert "not" not in described[2].name.split(", ")
    assert described[3].name.startswith("no bank")


@dataclass(frozen=True)
class Grammatical(Counting):
    """Noise, and a shift for the passages that end in a full stop."""

    def encode(self, passages):
        noise = [np.random.default_rng(crc32(repr(p).encode())).normal(size=200) for p in passages]
        return np.float32(noise + 0.32 * np.where([[p.text.endswith(".")] for p in passages], 1, -1))


@pytest.mark.parametrize(("follows_topic", "meanings"), [(True, 2), (False, 1)])
def test_a_slight_difference_parts_meanings_only_if_the_topic_differs_too(follows_topic, meanings):
    texts, topics = documents([150, 150])
    marked = topics if follows_topic else np.arange(len(texts)) % 2
    texts = [text + ".!"[mark] for text, mark in zip(texts, marked, strict=True)]
    assert len(find_meanings(banks_in(texts), Grammatical()).names) == meanings


def test_a_passage_leaves_out_headers_and_quoting_marks():
    text = "From: a@b.org\nSubject: Re: bank fees\n\n> The bank\n> closed *early*!!!"
    assert [p.text for p in passages_of(banks_in([text]))] == ["bank fees", "The bank closed early !"]


def test_the_forms_of_a_word_are_read_as_one():
    mentions = find_mentions(ise.read(["Taxes rose.", "a tax on taxes"], language="en"), ["tax", "taxes"])
    assert passages_of(mentions) == [("Tax rose.", 0, 3), ("a tax on taxes", 2, 5), ("a tax on tax", 9, 12)]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    *[st.lists(st.sampled_from([*"ab .!\n>:-银。", "Word: ", "x" * 20, " so "]), max_size=150).map("".join)]
    * 2
)
def test_a_passage_holds_its_mention_and_is_short(before, after):
    text, start, end = passage_at(f"{before}bank{after}", len(before), len(before) + 4)
    assert text[start:end] == "bank"
    assert len(text.split()) <= 45
