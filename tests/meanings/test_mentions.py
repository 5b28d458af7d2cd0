import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.text.mentions import find_mentions, mentions_of_token
from ise_graph.text.sentences import MAX_SIDE, one_line, sentence_around

PIECES = [
    "tax",
    "Tax",
    "taxes",
    "tax's",
    "syntax",
    "the",
    "İ",
    "ß",
    "é",
    "e\u0301",
    "税",
    "🙂",
    "_",
    "'",
    "3",
    ".",
]
MARKUP = ['<a title="tax">', "t&#97;x", "&amp;", "www.tax.org/tax", r"\n", r"\u0074ax"]


def corpus_of(*texts, **options):
    return ise.read(list(texts), language="en", **options)


def written(mentions):
    return [text[a:b] for text, a, b in zip(mentions.texts, mentions.starts, mentions.ends, strict=True)]


@pytest.mark.parametrize("rules", [{}, {"markup": {"html", "links", "escapes"}, "drop": ["taxes"]}])
@given(st.lists(st.lists(st.sampled_from([*PIECES, *MARKUP, *"   \n-"]), max_size=40), max_size=4))
def test_every_word_is_found_where_the_tokenizer_finds_it(rules, texts):
    tokenizer = ise.Tokenizer(stop_words={"the"}, **rules)
    documents = [ise.Document(str(row), "".join(text)) for row, text in enumerate(texts)]
    corpus = ise.Corpus.from_documents(documents, tokenizer)
    for word in corpus.words:
        found = mentions_of_token(ise.Corpus.from_documents(documents, tokenizer), word)
        spans = [(row, *span) for row, d in enumerate(documents) for span in tokenizer.spans(d.text)]
        expected = [(row, start, end) for row, own, start, end in spans if own == word]
        assert list(zip(found.rows, found.starts, found.ends, strict=True)) == expected


def test_with_lemmas_and_markup_a_mention_is_the_form_that_was_read():
    tokenizer = ise.Tokenizer(language="en", lemmas=True, markup={"html"})
    corpus = ise.Corpus.from_documents([ise.Document("", '<a title="tax">Taxes</a> rose')], tokenizer)
    assert written(find_mentions(corpus, "tax")) == ["Taxes"]


def test_many_words_are_found_as_one_is():
    text = " ".join(f"w{number % 150}" for number in range(450))
    corpus = corpus_of(text, text)
    for word in corpus.words:
        assert written(find_mentions(corpus, word)) == [word] * 6


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("TAX", ["Tax", "tax"]),
        (["tax", "taxes"], ["Tax", "taxes", "tax"]),
        ("social security", ["Social\n> Security", "social-security"]),
        ("state of the art", ["state of the art", "State-of-the-Art"]),
        ("the tax", ["the tax"]),
        (["tax", "tax cuts"], ["Tax cuts", "tax"]),
    ],
)
def test_forms_and_phrases_are_found_as_written(word, expected):
    corpus = corpus_of(
        "Tax cuts and taxes.\n> Social\n> Security is social. Security is not, nor the tax on social",
        "security: a state of the art social-security. A state in an art, State-of-the-Art.",
    )
    assert written(find_mentions(corpus, word)) == expected


@pytest.mark.parametrize(
    ("word", "error", "message"),
    [
        ("taxs", NotFoundError, "Did you mean 'tax'"),
        ("the", NotFoundError, "stop word"),
        ("cuts tax", NotFoundError, "does not occur"),
        ("?", NotFoundError, "does not occur"),
        *((bad, InputError, "as text") for bad in ("", [], None, 0.5, ["tax", None], b"tax")),
    ],
)
def test_a_word_that_has_no_mentions_says_why(word, error, message):
    with pytest.raises(error, match=message):
        find_mentions(corpus_of("the tax cuts"), word)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (
            "It rained. Mr. Lee left the U.S. bank on Jan. 5. So.",
            "en",
            "Mr. Lee left the U.S. bank on Jan. 5.",
        ),
        ("From: a@b.edu\nSubject: the bank\nLines: 3\n\nHello.", "en", "Subject: the bank"),
        (
            "Al wrote:\n> No. We went to\n> the bank and\n> left. Yes.\nso what",
            "en",
            "We went to the bank and left.",
        ),
        ("One.\r\nWe went to\r\nthe bank\r\n\r\nand left", "en", "We went to the bank"),
        ("A title\nThe bank fell\n- an item", "en", "The bank fell"),
        ("Gut. Am 3. Mai kam z.B. die bank. Ja.", "de", "Am 3. Mai kam z.B. die bank."),
        ("味道足。这个bank很好。量大", "zh", "这个bank很好。"),
        ("Half \ud83d a pair. The bank fell. Yes.", None, "The bank fell."),
    ],
)
def test_a_sentence_is_whole_and_no_more(text, language, expected):
    start = text.index("bank")
    assert one_line(text[slice(*sentence_around(text, start, start + 4, language))]) == expected


@given(*[st.text(' \n\r>.!?"Aab:-。🙂', max_size=60)] * 2, st.sampled_from([1, 40]))
def test_a_sentence_holds_its_word_and_is_never_endless(before, after, repeats):
    start = len(before) * repeats
    first, last = sentence_around(before * repeats + "bank" + after * repeats, start, start + 4)
    assert max(0, start - MAX_SIDE) <= first <= start
    assert 0 <= last - start - 4 <= min(MAX_SIDE, len(after) * repeats)
