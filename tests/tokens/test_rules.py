"""Markup, dropped patterns and lemmas."""

import json
import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph import Corpus, Document, Tokenizer
from ise_graph.runtime.errors import InputError


def words(text, **options):
    corpus = ise.read([text], **{"language": "en", "stop_words": "none"} | options)
    return " ".join(corpus.words[token] for token in corpus.tokens)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://t.co/Ab1?x=2 and www.example.org, pic.twitter.com/x", "see and"),
        ("[soup](http://example.org/a) and/or tea", "soup and or tea"),
        ('<p class="x">hot</p><style>p {color: red}</style><!-- note --><h1>tea</h1>', "hot tea"),
        ("&lt;a href=&quot;x&quot;&gt;caf&eacute;&lt;/a&gt; don&#39;t it #39;s R&D;", "café don't it's r d"),
        (r"hot\nsoup caf\u00e9 \ud83d\ude00 <U+0001F600> tea_x000D_", "hot soup café 😀 😀 tea"),
        (r"b'don\xe2\x80\x99t go'", "don't go"),
        (r"dwindling\band of\nations \alpha \times", "dwindling band of nations alpha times"),
        ("if a <b and c> d, I <3 it", "if a b and c d i 3 it"),
    ],
    ids=range(8),
)
def test_markup_is_not_read_as_words(text, expected):
    assert words(text) == expected


def test_markup_gets_a_notice_and_can_be_kept(caplog):
    assert words("see https://t.co/x") == "see"
    assert "links (such as 'https://t.co/x')" in caplog.text
    assert words("see https://t.co/x", markup="keep") == "see https t co x"
    assert words("soup " * 5000 + "https://t.co/x").endswith("co x")
    assert "A few texts" in caplog.text


def test_a_corpus_keeps_its_rules_and_says_so(caplog):
    first = ise.read(["hot soup &amp; tea"], language="en")
    assert set(first.tokenizer.to_dict()) == {
        "stop_words",
        "language",
        "phrases",
        "segmenter",
        "pretokenized",
    }
    assert "co" in ise.read(["https://t.co/x"], tokenizer=first.tokenizer, like=first.columns).words
    assert "keeps the rules" in caplog.text


@pytest.mark.parametrize(
    ("drop", "expected"),
    [
        ("(applause.)", "rt ann party laughter then applause"),
        (["[*]", "(*)"], "rt ann party then applause"),
        (["RT", "@*"], "party applause laughter then applause"),
        (r"/[A-Z]{2} @\w+/", "party applause laughter then applause"),
        (re.compile("APPLAUSE", re.IGNORECASE), "rt ann party laughter then"),
    ],
)
def test_patterns_are_dropped(drop, expected):
    assert words("RT @ann: party (Applause.) [laughter] then applause", drop=drop) == expected


def test_a_pattern_that_is_wrong_or_matches_nothing_is_named(caplog):
    for drop in ("/(/", "*", 3):
        with pytest.raises(InputError, match="drop"):
            words("soup", drop=drop)
    assert words("soup", drop="tea") == "soup"
    assert "No text holds 'tea'" in caplog.text


def test_lemmas_keep_negations_numbers_and_phrases():
    text = "Taxes weren't raised in the United States in the 1990s"
    corpus = ise.read([text], language="en", lemmas=True, phrases=["united states"])
    assert corpus.words == ["tax", "weren't", "raise", "united_states", "1990s"]
    tokenizer = pickle.loads(pickle.dumps(corpus.tokenizer))
    assert [tokenizer.normalize(word) for word in ("TAXES", *corpus.words)] == ["tax", *corpus.words]
    assert tokenizer.normalize(tokenizer.normalize("founded")) == tokenizer.normalize("founded")
    with pytest.raises(InputError, match="no lemmas for 'zu'"):
        ise.read([text], language="zu", lemmas=True)


def test_a_few_sentences_that_repeat_show_their_language():
    texts = ["the lamp gives a warm light", "this bag is light to carry", "a strong strap on the bag"]
    assert ise.read([f"{texts[n % 3]} {n}" for n in range(900)]).tokenizer.language == "en"
    assert ise.read(["cold soup", "the hot tea"]).tokenizer.language is None


def test_two_languages_lose_the_stop_words_of_neither():
    texts = [
        "The food was not good, and we had to wait for it",
        "Das Essen war nicht gut, und wir mussten warten",
    ]
    assert ise.read(texts * 20).tokenizer.language is None


PIECES = [
    *" \n'a;",
    "taxes",
    "a b",
    "<b>",
    "&eacute;",
    "&#39;",
    "&nbsp;",
    "http://x",
    r"\n",
    r"\u00c9",
    "(x)",
    "好",
]
TOKENIZERS = st.builds(
    Tokenizer,
    language=st.just("en"),
    phrases=st.frozensets(st.just("a b")),
    pretokenized=st.booleans(),
    markup=st.frozensets(st.sampled_from(["links", "html", "escapes"])),
    drop=st.sampled_from([(), (r"\(x\)", "y*")]),
    lemmas=st.booleans(),
)


@settings(max_examples=200, deadline=None)
@given(TOKENIZERS, st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_spans_point_into_the_stored_text_under_any_rules(tokenizer, text):
    corpus = Corpus.from_documents([Document("1", text)], tokenizer)
    stored = Tokenizer.from_dict(json.loads(json.dumps(tokenizer.to_dict())))
    spans = stored.spans(text)
    assert stored == tokenizer
    assert [corpus.words[token] for token in corpus.tokens] == [span.word for span in spans]
    for word, start, end in spans:
        assert "_" in word or stored.normalize(text[start:end]) == word
