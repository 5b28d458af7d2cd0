"""The rules that split and spell words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import regex

from ise_graph.corpus.tokens.lemmas import lemma, without_ending
from ise_graph.corpus.tokens.markup import Plain, blanked, masked
from ise_graph.corpus.tokens.segmenters import LETTER, UNSPACED, segment
from ise_graph.corpus.tokens.spelling import spell

MAX_TOKEN_LENGTH = 200

_LETTERS = rf"{LETTER}[{LETTER}\p{{M}}]*"
_EMOJI = r"[[\p{Extended_Pictographic}\p{Regional_Indicator}]--[©®™]]"
# What web pages and terminals leave in reviews and posts
_MARKUP = r"&(?:amp|quot|lt|gt|nbsp|\#\d+);|<br\b|</?(?:[abipu]|em|strong|div|span|li|ul)>|\x1b\[[\d;]*m"
_LEFTOVER = regex.compile(rf"<br\s*/?>|{_MARKUP}")
# No match crosses white space, so a text can be cut there and its pieces cached.
_TOKEN = regex.compile(
    rf"(?:{_MARKUP})(*SKIP)(*FAIL)"
    rf"|{_LETTERS}(?:(?:['’´_\xad\u200c\u200d\u2060]|(?<=\d)[.,](?=\d)){_LETTERS})*"
    rf"|(?P<unspaced>{UNSPACED}[{UNSPACED}\p{{M}}]*)"
    rf"|(?={_EMOJI})\X",
    regex.V1,
)
_ELISION = regex.compile(r"(?:\p{L}|\p{L}*qu|\p{L}*ll|un|quest)['’´](?=\p{L})", regex.IGNORECASE)
_ELIDING = ("fr", "it", "ca")
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")  # as str.split cuts
_PUNCTUATED = regex.compile(r"[\"“«(\[]*([\p{L}\p{N}][\p{L}\p{M}\p{N}'’_-]*)[.,;:!?\"”»)\]]*")
_PUNCTUATION = regex.compile(r"(?![:;]-?[()/]$)[\p{P}`]*")


class Span(NamedTuple):
    """A token, which was written as ``text[start:end]``."""

    word: str
    start: int
    end: int


@dataclass(frozen=True, repr=False)
class Tokenizer:
    """Splits text. It is stored with a corpus and applied to every later query and text.

    ``ise.read`` makes one to suit the corpus. ``phrases`` are spelled as "new york", and give the
    token "new_york". ``segmenter`` is "jieba", "sudachi" or "icu"; without one, scripts that have no
    spaces are cut into characters. With ``pretokenized``, only white space separates tokens.
    ``markup`` names what is not read as words: "links", "html" and "escapes". ``drop`` has regular
    expressions for text to leave out. With ``lemmas``, each word is its base form in ``language``,
    and with ``possessives`` too, "senator's" is "senator".
    """

    stop_words: frozenset[str] = frozenset()
    language: str | None = None
    phrases: frozenset[str] = frozenset()
    segmenter: str | None = None
    pretokenized: bool = False
    markup: frozenset[str] = frozenset()
    drop: tuple[str, ...] = ()
    lemmas: bool = False
    possessives: bool = False

    def __post_init__(self) -> None:
        for name in ("stop_words", "phrases", "markup"):
            object.__setattr__(self, name, frozenset(getattr(self, name)))
        object.__setattr__(self, "drop", tuple(self.drop))

    def __call__(self, text: str) -> list[str]:
        return [span.word for span in self.spans(text)]

    def __repr__(self) -> str:
        return (
            f"<Tokenizer: language {self.language}, {len(self.stop_words):,} stop words, "
            f"{len(self.phrases):,} phrases>"
        )

    def spans(self, text: str) -> list[Span]:
        """The tokens of a text, each with its place in it."""
        if not (self.markup or self.drop):
            return [span for span in self._all_spans(text) if self._keeps(span.word)]
        plain = self._plain(text)
        kept = (span for span in self._all_spans(plain.text) if self._keeps(span.word))
        return [Span(word, *plain.as_written(start, end)) for word, start, end in kept]

    def readable(self, text: str) -> str:
        """A text of the same length, with spaces for what ``drop`` matches and for markup."""
        text = blanked(text, self.markup, self.drop) if self.markup or self.drop else text
        return text if self.pretokenized else _LEFTOVER.sub(lambda match: " " * len(match[0]), text)

    def quotable(self, text: str) -> str:
        """A text of the same length, with "[…]" and spaces for what ``drop`` matches."""
        return masked(text, self.drop) if self.drop else text

    def normalize(self, word: str) -> str:
        """A word or phrase that a user typed, spelled as the vocabulary would hold it."""
        if self.markup:
            word = Plain(word, self.markup - {"links"}, ()).text
        word = word[slice(*self._trim(word))] if self.pretokenized else word
        return self._base("_".join(spell(word, self.language).split()))

    def to_dict(self) -> dict[str, Any]:
        """Rules that are not in use are left out, so that a new one does not change a corpus's digest."""
        rules = {"markup": sorted(self.markup), "drop": list(self.drop), "lemmas": self.lemmas}
        rules["possessives"] = self.possessives
        return {
            "stop_words": sorted(self.stop_words),
            "language": self.language,
            "phrases": sorted(self.phrases),
            "segmenter": self.segmenter,
            "pretokenized": self.pretokenized,
        } | {name: rule for name, rule in rules.items() if rule}

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        """The tokenizer that ``to_dict`` describes."""
        return cls(**settings)

    def _plain(self, text: str) -> Plain:
        return Plain(text, self.markup, self.drop)

    def _all_spans(self, text: str) -> Iterator[Span]:
        """Of a text that is free of markup, with its stop words."""
        spans = self._join_phrases(text, list(self._words(text))) if self.phrases else self._words(text)
        return (Span(self._base(word), start, end) for word, start, end in spans) if self.lemmas else spans

    def _base(self, word: str) -> str:
        if not (self.lemmas and self.language and word and self._keeps(word)):
            return word
        if self.possessives and "'" in word and self._keeps(stem := without_ending(word, self.language)):
            word = stem
        return lemma(word, self.language)

    def _keeps(self, word: str) -> bool:
        return word not in self.stop_words and len(word) <= MAX_TOKEN_LENGTH

    def _words(self, text: str) -> Iterator[Span]:
        for start, end in self._given(text) if self.pretokenized else self._found(text):
            if word := spell(text[start:end], self.language):
                yield Span(word, start, end)

    def _found(self, text: str) -> Iterator[tuple[int, int]]:
        elides = self.language in _ELIDING
        for match in _TOKEN.finditer(text):
            start, end = match.span()
            if match.lastgroup:
                for piece in segment(match[0], self.segmenter):
                    yield start, start + len(piece)
                    start += len(piece)
            elif elides and (article := _ELISION.match(text, start, end)):
                yield start, article.end() - 1
                yield article.end(), end
            else:
                yield start, end

    def _given(self, text: str) -> Iterator[tuple[int, int]]:
        for match in _CHUNK.finditer(text):
            if not _PUNCTUATION.fullmatch(match[0]):
                start, end = self._trim(match[0])
                yield match.start() + start, match.start() + end

    @staticmethod
    def _trim(token: str) -> tuple[int, int]:
        """Later queries are ordinary prose, in which "flight." must still be "flight"."""
        match = _PUNCTUATED.fullmatch(token)
        return match.span(1) if match else (0, len(token))

    @cached_property
    def _phrase_starts(self) -> frozenset[str]:
        split = [phrase.split(" ") for phrase in self.phrases]
        return frozenset(" ".join(words[:size]) for words in split for size in range(1, len(words)))

    def _join_phrases(self, text: str, spans: list[Span]) -> Iterator[Span]:
        """The longest phrase wins, from the left."""
        first = 0
        while first < len(spans):
            best, last, words, at = spans[first], first, spans[first].word, first + 1
            while (
                words in self._phrase_starts and at < len(spans) and adjacent(text, spans[at - 1], spans[at])
            ):
                words += " " + spans[at].word
                if words in self.phrases:
                    best, last = Span(words.replace(" ", "_"), best.start, spans[at].end), at
                at += 1
            yield best
            first = last + 1


def adjacent(text: str, left: Span, right: Span) -> bool:
    """Whether two tokens can belong to one phrase: no punctuation but a hyphen parts them."""
    return text[left.end : right.start].strip() in ("", "-")
