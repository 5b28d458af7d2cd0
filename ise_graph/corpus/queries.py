"""What a user typed, as the words and the signs around them that a text must have."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from ise_graph.corpus.tokens.tokenizer import Span, Tokenizer
from ise_graph.corpus.tokens.variants import fold

_STAR = "ǂ"  # a letter, so that a wildcard stays in its word
_SPACING = re.compile(r"\s*\n[\s>|]*|[\s_]+")  # a wrapped line may be quoted
_OPENING, _CLOSING = '"“„«([¿¡ ', '"“”»)].,;:!?。 '
_SYMBOL = re.compile(r"\+\+(?![^\W_])|(?<=(?<![^\W_])[A-Za-z])[#♯](?![^\W_])")  # as in C++ and F#


@dataclass(frozen=True)
class Query:
    """``words`` are spelled, with * for any letters. ``signs`` stand before, between and after them."""

    words: tuple[str, ...]
    signs: tuple[str, ...]

    @classmethod
    def of(cls, typed: str, tokenizer: Tokenizer) -> Self:
        typed = typed.replace("*", _STAR)
        spans: list[Span] = []
        for span in replace(tokenizer, phrases=frozenset(), lemmas=False)._all_spans(typed):
            if spans and spans[-1].end == span.start and _STAR in spans[-1].word + span.word:
                first = spans.pop()  # in a script without spaces
                span = Span(first.word + span.word, first.start, span.end)
            spans.append(span)
        if all(not span.word.strip(_STAR) for span in spans):
            return cls((), ())
        before, after = fold(typed[: spans[0].start].lstrip(_OPENING)), fold(typed[spans[-1].end :])
        after = after.rstrip(_CLOSING)
        if (before == "'" and after == "'") or tokenizer.lemmas:  # in quotes, or a possessive
            before, after = before.removeprefix("'"), after.removesuffix("'")
        between = (fold(typed[left.end : right.start]) for left, right in pairwise(spans))
        return cls(tuple(span.word.replace(_STAR, "*") for span in spans), (before, *between, after))

    @property
    def is_word(self) -> bool:
        """Whether it is one word, with no sign or wildcard."""
        return len(self.words) == 1 and not any(self.signs) and "*" not in self.words[0]

    def span(self, text: str, places: list[list[int]]) -> tuple[int, int] | None:
        """Given the start and end of each word in a text, those of the whole, if it has the signs too."""
        before, *between, after = self.signs
        start, end = places[0][0] - len(before), places[-1][1] + len(after)
        gaps = (fold(text[left[1] : right[0]]) for left, right in pairwise(places))
        if (
            start < 0
            or fold(text[start : places[0][0]]) != before
            or fold(text[places[-1][1] : end]) != after
            or not all(map(_alike, between, gaps))
            or goes_on(text, end)
            or (after == "+" and text[end : end + 1] == "+")
        ):
            return None
        return start, end


def goes_on(text: str, end: int) -> bool:
    """Whether signs make another name of the word that ends here."""
    return bool(_SYMBOL.match(text, end))


def _alike(typed: str, written: str) -> bool:
    """Spaces and hyphens part any words. The text may lack a comma, but not a sign that is in a name."""
    if typed == "'":
        return written == "'"
    typed, written = (_SPACING.sub("", gap).replace("'", "").strip("-") for gap in (typed, written))
    return written in (typed, typed.strip(".,;:!?/"))
