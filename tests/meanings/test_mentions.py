import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.corpus.mentions import find_mentions, mentions_of_token
from ise_graph.corpus.quoting import quote_at
from ise_graph.corpus.sentences import MAX_SIDE, one_line, sentence_around
from ise_graph.runtime.errors import InputError, NotFoundError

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
        ("of", NotFoundError, "does not occur"),
        ("*", NotFoundError, "does not occur"),
        ("cuts tax", NotFoundError, "does not occur"),
        ("?", NotFoundError, "does not occur"),
        (":)", NotFoundError, "Signs are sought only beside"),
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
        *(
            (
                f"{a} And the second point on my mind was\n{b} No let me finish about the bank\n{a} go",
                "en",
                f"{b} No let me finish about the bank",
            )
            for a, b in [
                ("Chair Person:", "First Guest:"),
                ("MR. O'NEIL (Ohio):", "SPEAKER_02:"),
                ("ann:", "émile:"),
                ("ann lee:", "bo wu:"),
                ("[10:02] ann", "[10:03] bo"),
                ("1/2/21, 10:02 - Ann B:", "1/2/21, 10:03 - Bo:"),
                ("Élise de la Tour:", "Иван Петров:"),
                ("**Ann Lee:**", "**Bo Wu:**"),
            ]
        ),
        ("ANN\tand the second point that was on my mind was\nBO\tthe bank", "en", "BO the bank"),
        ("ANN LEE: And my point was BO WU: No, the bank ANN LEE: Go on", "en", "BO WU: No, the bank"),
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


@pytest.mark.parametrize(
    ("word", "found", "others", "options"),
    [
        ("C++", ["C++", "c++"], ["C", "C#", "C+"], {}),
        ("C", ["C", "c"], ["C++", "C#"], {}),
        ("C# code", ["C# code"], ["C code", "C++ code"], {}),
        ("#metoo", ["#MeToo"], ["metoo"], {}),
        (".NET", [".NET"], ["net"], {}),
        ("AT&T", ["AT&T", "AT&amp;T"], ["at t"], {"markup": "skip"}),
        ("R&D", ["R&D", "R&amp;D"], ["r d"], {"markup": "keep"}),
        ("AT&T", ["AT&T", "AT&T's"], ["at t"], {"lemmas": True}),
        ("9/11", ["9/11"], ["9 11", "9-11"], {}),
        ("node.js", ["Node.js"], ["node js"], {}),
        ("yes, sir", ["yes, sir", "yes sir"], ["yes"], {}),
        ("tax*", ["tax", "Taxes"], ["syntax"], {}),
        ("*tax", ["tax", "syntax"], ["taxes"], {}),
        ("th* tax*", ["the taxes", "thin tax"], ["a tax"], {}),
        ("taxe*", ["taxes", "taxed"], ["tax"], {"lemmas": True}),
        (
            "workers' rights",
            ["workers’ rights", "workers rights", "workers` rights"],
            ["workers, rights"],
            {},
        ),
        ("o‘neil", ["O'Neil", "O’Neil", "O`Neil", "O‘Neil"], ["O Neil"], {}),
        ("o'neil", ["O'Neil", "O′Neil"], ["Neil"], {}),
        ("e‑mail", ["e-mail", "e‐mail", "e–mail", "e-\nmail"], ["e. mail"], {}),
        ("senator", ["senator's", "Senators", "senator’s"], ["senate"], {"lemmas": True}),
        ("auto", ["auto's", "auto"], ["autobus"], {"lemmas": True, "language": "nl"}),
        ("we", ["We", "we"], ["web", "we're"], {}),
        ("for and against", ["for and against"], ["for or against"], {}),
        ("york", ["York"], ["new"], {"phrases": ["old york"]}),
        ("new york", ["New York", "new-york"], ["new. York"], {"phrases": ["new york"]}),
        ("tax cut", ["tax cut"], ["tax"], {"phrases": ["big tax"]}),
        ("مدرسة", ["مَدْرَسَة", "مدرسـة", "مدرسة"], ["مدرس"], {"language": "ar"}),
        ("کتاب", ["كتاب", "کتاب"], ["کباب"], {"language": "fa"}),
        ("שלום", ["שָׁלוֹם", "שלום"], ["שלם"], {"language": "he"}),
        ("ёлка", ["елка", "Ёлка", "е\u0301лка"], ["белка"], {"language": "ru"}),
        ("țară", ["ţară", "Țară"], ["tara"], {"language": "ro"}),
        ("νομος", ["νόμος", "νομός", "ΝΟΜΟΣ", "νομὸς"], ["ώμος"], {"language": "el"}),
        ("νόμος", ["Νόμος", "ΝΟΜΟΣ"], ["νομός"], {"language": "el"}),
        ("θεος", ["θεός"], ["θέα"], {"language": "el"}),
        ("προϊόν", ["προϊόν", "ΠΡΟΪΟΝ", "προιον"], ["προ"], {"language": "el"}),
        ("παιδάκια", ["παιδάκια"], ["παϊδάκια", "ΠΑΪΔΑΚΙΑ"], {"language": "el"}),
        ("η", ["η"], ["ή"], {"language": "el"}),
        ("πού", ["πού"], ["που"], {"language": "el"}),
        ("νομ*", ["νόμος", "νομικός"], ["όνομα"], {"language": "el"}),
        ("καλη μερα", ["καλή μέρα"], ["καλή ώρα"], {"language": "el"}),
    ],
)
def test_what_is_searched_for_is_what_is_found(word, found, others, options):
    texts = [f"big {form}, old {number}" for number, form in enumerate([*found, *others])]
    assert written(find_mentions(ise.read(texts, **{"language": "en"} | options), word)) == found


@given(st.lists(st.lists(st.sampled_from([*PIECES, *MARKUP, *"   \n-"]), max_size=30), max_size=3))
def test_a_stop_word_is_found_where_it_would_be_a_token(texts):
    documents = [ise.Document(str(row), "".join(text) + " the") for row, text in enumerate([["x"], *texts])]
    rules = {"markup": {"html", "links", "escapes"}, "drop": ["taxes"]}
    kept, left = (
        find_mentions(ise.Corpus.from_documents(documents, ise.Tokenizer(stop_words=stop, **rules)), "the")
        for stop in ((), {"the"})
    )
    assert [own.tolist() for own in (kept.rows, kept.starts, kept.ends)] == [
        own.tolist() for own in (left.rows, left.starts, left.ends)
    ]
    inside = left.select(left.among_tokens)
    assert (left.corpus.offsets.searchsorted(inside.positions, "right") - 1 == inside.rows).all()


def test_a_text_of_stop_words_alone_keeps_its_identity():
    corpus = ise.read(["Rivers flood.", "We are for it.", "We sail."], label=list("aba"), language="en")
    labeled = ise.recognize(corpus, "category")
    assert ise.concordance(labeled, "we", meanings=False).identity.tolist() == ["b", "a"]
    assert len(ise.concordance(labeled, "we", identity="b", meanings=False)) == 1


def test_a_tokenizer_that_was_stored_keeps_possessives_apart_and_a_search_finds_them():
    stored = ise.Tokenizer.from_dict({"language": "en", "lemmas": True})
    corpus = ise.Corpus.from_documents([ise.Document("", "senator's senators")], stored)
    assert corpus.words == ["senator's", "senator"]
    assert find_mentions(corpus, "senator").word == "senator, senator's"
    assert corpus_of("senator's senators", lemmas=True).words == ["senator"]


def test_dropped_text_is_quoted_as_a_mark_and_offsets_stay_true():
    text = "Write to ann@example.org about the harbor (call 555 0100) today."
    corpus = ise.read([text, "No."], label=["a", "b"], language="en", drop=["*@*", "(call *)"])
    (row,) = ise.concordance(ise.recognize(corpus), "harbor", meanings=False).itertuples()
    assert one_line(row.sentence) == "Write to […] about the harbor […] today."
    assert row.sentence[row.start - row.sentence_start :][:6] == text[row.start : row.end] == "harbor"
    quote = quote_at(corpus, 0, row.start, row.end)
    assert (quote.sentence, quote.sentence[quote.start : quote.end]) == (one_line(row.sentence), "harbor")


@given(st.lists(st.sampled_from([*PIECES, *MARKUP, *"   \n-"]), max_size=30).map("".join))
def test_readable_and_quotable_text_keep_their_length(text):
    tokenizer = ise.Tokenizer(markup={"html", "links", "escapes"}, drop=["taxes", "3"])
    assert len(tokenizer.readable(text)) == len(tokenizer.quotable(text)) == len(text)
    assert "taxes" not in tokenizer.readable(text) + " " + tokenizer.quotable(text)
    assert "<a" not in tokenizer.readable(text) or "www." in text
