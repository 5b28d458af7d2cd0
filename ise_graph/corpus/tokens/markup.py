"""Links, HTML, escapes and the user's own patterns: what a text holds beside its words."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, lru_cache
from html.entities import html5

import numpy as np
import regex
from numpy.typing import NDArray

from ise_graph.corpus.tokens.segmenters import LETTER, UNSPACED
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

_GAP = " ; "  # punctuation, so that no phrase joins across what is left out
_MARK = "[…]"
_ADDRESS = rf"""[^\s<>"“”«»\u3000-\u303f\uff00-\uffef\p{{Extended_Pictographic}}{UNSPACED}]*+"""
_TAGS = """a abbr article aside b blockquote body br caption center cite code dd del div dl dt em figure font
footer form h[1-6] head header hr html i img label li main mark nav noscript ol p pre s section small span
strong sub sup table tbody td th thead title tr tt u ul""".replace(" ", "|").replace("\n", "|")
_OPEN, _CLOSE, _NAME = "(?:<|&lt;)", "(?:>|&gt;)", r"[a-z][\w:-]*+"
# For each rule: what is left out, and what stands for other characters.
RULES = {
    "links": (
        rf"(?<![a-z])(?:(?:https?|ftp):[/\\…]|www\.\w){_ADDRESS}"
        rf"|(?<![\w.@-])(?:[a-z0-9-]++\.){{1,4}}(?:com|org|net|edu|gov|io|ly|co|gl|be|tv|de|uk)/{_ADDRESS}",
        "",
    ),
    "html": (
        r"<(?:script|style)\b[^<>]*+>(?s:.*?)(?:</(?:script|style)>|\Z)|<!--(?s:.{0,5000}?)-->"
        rf"|<(?:!doctype|\?xml)[^<>]*+>|{_OPEN}(?:/{_NAME}|(?:{_TAGS})\s*+/?|{_NAME}\s*+/){_CLOSE}"
        rf"|{_OPEN}{_NAME}(?:\s++{_NAME})++\s*+=(?:=>|[^<>]){{0,5000}}?{_CLOSE}",
        # Some feeds have lost the ampersand, as in "it #39;s".
        r"(?:&(?:amp;)*| (?=\#3\d;|quot;))(?:\#\d{1,7}|\#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});",
    ),
    "escapes": (
        r"""(?-i:\Ab(?=(?s:'.*'|".*")\s*\Z))""",  # as Python prints bytes
        r"""(?-i:\\[nrt'"]|(?:\\u\p{AHex}{4})+|\\U00\p{AHex}{6}|(?:\\x\p{AHex}{2})+"""
        r"|(?:<U\+\p{AHex}{4,8}>)|_x00[01]\p{AHex}_)",  # as R and Excel write
    ),
}
# Every match of a rule holds one of these. Looking for them costs far less than the pattern does.
_SIGNS = {
    "links": ("/", ":\\", ":…", "www."),
    "html": ("<", ";"),
    "escapes": ("\\", "<u+", "_x00", "b'", 'b"'),
}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s"}


class Plain:
    """A text as it reads without markup, and the way back to places in the text as written."""

    def __init__(self, written: str, markup: frozenset[str], drop: tuple[str, ...]) -> None:
        pieces, done, size = [], 0, 0
        self._cuts = [(0, 0, 0, 0)]  # each change's start and end here, and then as written
        lowered = written.lower() if markup else ""
        possible = drop or any(sign in lowered for rule in markup for sign in _SIGNS[rule])
        for match in pattern(markup, drop).finditer(written) if possible else ():
            new = _GAP if match["code"] is None else _decoded(match[0])
            if match[0] and new != match[0]:
                pieces += [written[done : match.start()], new]
                size += match.start() - done + len(new)
                self._cuts.append((size - len(new), size, *match.span()))
                done = match.end()
        self.text = "".join([*pieces, written[done:]])

    def as_written(self, start: int, end: int) -> tuple[int, int]:
        if len(self._cuts) == 1:
            return start, end
        return self._character(start)[0], self._character(end - 1)[1]

    def all_as_written(self, spans: NDArray[np.int32]) -> NDArray[np.int32]:
        if len(self._cuts) == 1:
            return spans
        return np.array([self.as_written(*span) for span in spans.tolist()], np.int32).reshape(-1, 2)

    def _character(self, at: int) -> tuple[int, int]:
        _, after, start, end = self._cuts[bisect_right(self._cuts, at, key=lambda cut: cut[0]) - 1]
        return (start, end) if at < after else (end + at - after, end + at - after + 1)


@cache
def pattern(markup: frozenset[str], drop: tuple[str, ...] = ()) -> regex.Pattern[str]:
    skipped, codes = (
        "|".join(filter(None, (RULES[r][side] for r in sorted(markup)))) or "(*F)" for side in (0, 1)
    )
    own = "|".join(f"(?:{own})" for own in drop) or "(*F)"
    return regex.compile(f"(?|{own})|(?i-f:{skipped}|(?P<code>{codes}))", regex.V1)


@lru_cache(1024)  # a text is often quoted many times
def masked(text: str, drop: tuple[str, ...]) -> str:
    """The text with a mark, padded with spaces to the same length, for each match of ``drop``."""

    def mark(match: regex.Match[str]) -> str:
        size = len(match[0])
        return _MARK.ljust(size) if size >= len(_MARK) else "…".ljust(size)[:size]

    return pattern(frozenset(), drop).sub(mark, text)


def blanked(text: str, markup: frozenset[str], drop: tuple[str, ...]) -> str:
    """The text with spaces for what is left out. A code that may stand inside a word stays as it is."""

    def blank(match: regex.Match[str]) -> str:
        new = "" if match["code"] is None else _decoded(match[0])
        return match[0] if regex.search(r"[\w'’\xad]", new) else new.ljust(len(match[0]))

    return pattern(markup, drop).sub(blank, text)


def drop_pattern(given: object) -> str:
    """Text to be taken literally, in any case and with * for anything, as a regular expression.

    One that is compiled, or stands between slashes, is a regular expression already.
    """
    if isinstance(given, re.Pattern | regex.Pattern):
        own = f"(?{''.join(letter for flag, letter in _FLAGS.items() if given.flags & flag)}:{given.pattern})"
    elif not isinstance(given, str) or not given.strip("* "):
        raise InputError(
            f"{option('drop')} takes text such as '(Applause.)', '[*]' or '/a regex/', not {given!r}."
        )
    elif len(given) > 2 and given[0] == given[-1] == "/":
        own = f"(?:{given[1:-1]})"
    else:
        words = (
            r"\s+".join(map(regex.escape, regex.split(r"\s+", part))) for part in given.strip("* ").split("*")
        )
        before, after = (
            r"\S*" if end == "*" else f"(?{look}{LETTER})" if regex.match(LETTER, end, regex.V1) else ""
            for end, look in ((given.strip()[0], "<!"), (given.strip()[-1], "!"))
        )
        own = f"(?i:{before}{'.{0,500}?'.join(words)}{after})"
    try:
        pattern(frozenset(), (own,))
    except regex.error as error:
        raise InputError(f"The pattern {given!r} of {option('drop')} is not valid: {error.msg}.") from error
    return own


def _decoded(code: str) -> str:
    if code[0] in "& ":
        name = regex.sub(r"^.(?:amp;)*(?=.)", "", code)
        return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, code)
    digits = regex.findall(r"\p{AHex}{2,}", code)
    if code.startswith("\\x"):
        raw = bytes.fromhex("".join(digits))
        return raw.decode("utf-8", "ignore") or raw.decode("cp1252", "replace")
    if not digits:
        return code[1] if code[1] in "'\"" else "\n"
    return _joined(chr(min(int(number, 16), 0x10FFFF)) for number in digits)


def _joined(characters: Iterable[str]) -> str:
    """Escapes write an emoji as two surrogates."""
    return "".join(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
