import json
import unicodedata
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph import Corpus, Document, Tokenizer
from ise_graph.corpus.tokens import choosing, encoding
from ise_graph.runtime.spreading import spreading

SAMPLES = {
    "en": "The food was not good, and I would have liked it if they had been a bit quicker with our drinks.",
    "de": "Das Essen war nicht gut, und ich hätte mir gewünscht, dass sie mit den Getränken schneller sind.",
    "fr": "Le repas n'était pas bon, et nous aurions aimé que les boissons arrivent plus vite avec le pain.",
    "es": "La comida no estaba buena, y nos hubiera gustado que las bebidas llegaran antes, pero es lento.",
    "it": "Il cibo non era buono, e avremmo voluto che le bevande arrivassero prima, ma sono molto lenti.",
    "nl": "Het eten was niet goed, en we hadden graag gezien dat ze wat sneller met de drankjes waren.",
    "pl": "Jedzenie nie było dobre, a my chcieliśmy, żeby napoje były szybciej, ale jest tam bardzo wolno.",
    "ru": "Еда была не очень вкусной, и мы бы хотели, чтобы они быстрее приносили напитки, но это долго.",
    "tr": "Yemek iyi değil, ama bu kadar çok beklemek için bir neden yok ve daha sonra da gelmedi.",
    "hi": "खाना अच्छा नहीं था और हम चाहते थे कि वे पानी के साथ जल्दी आते लेकिन यह बहुत धीमा है।",
    "zh": "这个菜不好吃，我们等了很长时间。",
    "ja": "この料理はおいしくないし、私たちは長い時間待ちました。",
}
NEGATIONS = dict(zip(SAMPLES, "not nicht pas no non niet nie не değil नहीं 不 ない".split(), strict=True))  # noqa: SIM905


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don’t SHOUT, don't", "don't shout don't"),
        (unicodedata.normalize("NFD", "Café 한국어"), "café 한국어"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("İstanbul ΟΔΟΣ", "istanbul οδος"),
        ("good👍🏽❤️ ❤ 👨‍💻🇩🇪 ©", "good 👍🏽 ❤ ❤ 👨‍💻 🇩🇪"),
        ("می‌خواهم co\xadoperate ﬁne ＡＢ", "می‌خواهم cooperate fine ab"),
        ("3.5 stars, well-made snake_case.", "3.5 stars well made snake_case"),
        ("fish &amp; chips<br />again", "fish chips again"),
        ("iPhone很好 テスト", "iphone 很 好 テスト"),
        ("ok " + "x" * 201, "ok"),
    ],
    ids=range(10),
)
def test_words_are_split_and_spelled_correctly(text, tokens):
    assert Tokenizer()(text) == tokens.split()


def test_a_language_brings_its_own_rules():
    assert Tokenizer(language="tr")("IŞIK İyi") == ["ışık", "iyi"]
    assert Tokenizer(language="fr")("L’homme qu'on voit aujourd'hui") == [
        "l",
        "homme",
        "qu",
        "on",
        "voit",
        "aujourd'hui",
    ]


@pytest.mark.parametrize("language", SAMPLES)
def test_the_language_is_found_and_its_negations_survive(language):
    if language in ("zh", "ja"):
        pytest.importorskip("rjieba")
    corpus = ise.read([SAMPLES[language]])
    assert corpus.tokenizer.language == language
    assert NEGATIONS[language] in corpus.words
    assert len(corpus.tokens) < len(ise.read([SAMPLES[language]], stop_words="none").tokens)


def test_an_unclear_language_loses_no_words(caplog):
    corpus = ise.read(["zorp blick wug florp"] * 200)
    assert (corpus.tokenizer.language, len(corpus.tokens)) == (None, 800)
    assert "`language`" in caplog.text


def test_a_neighboring_language_is_not_taken_for_one_with_a_list():
    serbian = "Храна је била добра, али да се не чека на пиће за сто од јутра до вечери, то је већ много."
    assert ise.read([serbian]).tokenizer.language is None
    assert ise.read(["음식이 정말 맛있었습니다"]).tokenizer.language == "ko"


def test_stop_words_are_function_words():
    words = ["good", "best", "problem", "computer", "system", "interest", "won", "isn't"]
    assert ise.read([f"I've the {' '.join(words)}"], language="English").words == words
    assert ise.read(["not good, isn't it"], language="en", preset="paper").words == ["good"]


def test_own_stop_words_replace_or_extend_the_list(tmp_path):
    (tmp_path / "stop.txt").write_text("Soup\nnot\n")
    texts = ["the soup is not hot"]
    assert ise.read(texts, language="en", stop_words=tmp_path / "stop.txt").words == ["the", "is", "hot"]
    assert ise.read(texts, language="en", extra_stop_words=["SOUP"]).words == ["not", "hot"]


@pytest.mark.parametrize(
    ("text", "word"), [(SAMPLES["zh"], "好吃"), (SAMPLES["ja"], "料理"), ("ภาษาไทยง่ายมาก", "ภาษา")]
)
def test_text_without_spaces_is_segmented_or_else_cut_with_a_notice(text, word, monkeypatch, caplog):
    pytest.importorskip("rjieba")
    assert word in ise.read([text]).words
    monkeypatch.setattr(choosing, "is_installed", lambda segmenter: False)
    assert max(map(len, ise.read([text]).words)) <= 2
    assert "'cjk' extra" in caplog.text


def test_learned_phrases_apply_to_later_text_and_queries():
    texts = [f"We saw{n} New York with friend{n} and guide{n}" for n in range(10)]
    tokenizer = ise.read(texts, phrases=True, language="en").tokenizer
    assert tokenizer.phrases == {"new york"}
    assert tokenizer("New York is new. York is old") == ["new_york", "new", "york", "old"]
    assert tokenizer.normalize("New York") == "new_york"


def test_the_longest_given_phrase_wins_and_may_hold_stop_words():
    corpus = ise.read(
        ["Bank of England notes of the Bank of Japan"], phrases=["bank of England", "bank of"], language="en"
    )
    assert corpus.words == ["bank_of_england", "notes", "bank_of", "japan"]


def test_pretokenized_text_is_split_at_spaces_only():
    tokenizer = Tokenizer(pretokenized=True)
    assert tokenizer("C++ , U.S. e-mail :) (flight).") == ["c++", "u.s.", "e-mail", ":)", "flight"]


def test_a_given_tokenizer_is_used_as_it_is():
    tokenizer = Tokenizer(stop_words={"food"})
    corpus = ise.read([SAMPLES["en"]], tokenizer=tokenizer)
    assert corpus.tokenizer is tokenizer
    assert corpus.words[:2] == ["the", "was"]


PIECES = st.sampled_from(
    [*" \n\x1c\xa0'’.,-_İI\u0301\u200d\0", "a", "b", "a b", "<br", "l'", "1", "好吃", "👍", "\ud800"]
)
TEXTS = st.lists(PIECES | st.characters(), max_size=15).map("".join)
TOKENIZERS = st.builds(
    Tokenizer,
    stop_words=st.frozensets(st.sampled_from("ab")),
    language=st.sampled_from([None, "tr", "fr"]),
    phrases=st.frozensets(st.just("a b")),
    segmenter=st.sampled_from([None, "jieba", "sudachi", "icu"] if find_spec("rjieba") else [None]),
    pretokenized=st.booleans(),
)


@settings(max_examples=200)
@given(TOKENIZERS, st.lists(TEXTS, max_size=4))
def test_a_corpus_holds_exactly_the_spans_of_its_stored_tokenizer(tokenizer, texts):
    corpus = Corpus.from_documents([Document(str(row), text) for row, text in enumerate(texts)], tokenizer)
    stored = Tokenizer.from_dict(json.loads(json.dumps(tokenizer.to_dict())))
    for row, text in enumerate(texts):
        spans = stored.spans(text)
        assert [corpus.words[word] for word in corpus.tokens[corpus.positions([row])]] == [
            s.word for s in spans
        ]
        for word, start, end in spans:
            assert "_" in word or stored.normalize(text[start:end]) == word
            assert word.encode().split() == [word.encode()]


def test_tokenizing_in_pieces_gives_the_same_corpus(monkeypatch):
    whole = ise.read(list(SAMPLES.values()))
    monkeypatch.setattr(encoding, "_BATCH_CHARACTERS", 150)
    with spreading(SimpleNamespace(map=map)):
        pieced = Corpus.from_documents(whole.documents, whole.tokenizer)
    assert pieced.words == whole.words
    assert (pieced.tokens.tolist(), pieced.offsets.tolist()) == (
        whole.tokens.tolist(),
        whole.offsets.tolist(),
    )
