"""The sentence in which a word stands, in any language and however the lines were wrapped."""

import re
from functools import lru_cache

import regex
import sentencex

MAX_SIDE = 300  # characters that a sentence may reach to each side of the word
_READ = 2 * MAX_SIDE
_WRAPPED = range(45, 110)  # the lengths of lines that a mail program or editor ended, not the author
_QUOTE = r"[ \t]*(?:[A-Za-z]{1,3}>|[>|:#](?=[\s>|])|[>|])[ \t>|]*"
_PREFIX = re.compile(rf"(?:{_QUOTE})*[ \t]*")
_BREAK = re.compile(rf"\n(?:{_QUOTE})*")
_FIELD = re.compile(r"[A-Z][\w-]*: ")
# Who speaks: "Ann Lee:", "MR. LEE (Ohio):", "ann_2:", "张三：". Chats put a time first, and captions a dash.
_WORD = r"[\p{L}\p{M}\d.'’_&-]"
_NAME = rf"[\p{{Lu}}\p{{Lo}}]{_WORD}{{0,24}}"
_SPEAKER = rf"{_NAME}(?: (?:\p{{Ll}}{{2,3}} ){{0,2}}(?:{_NAME}|\d+)){{0,4}}"
_TURN = regex.compile(
    rf"[*_\[]*(?:{_SPEAKER}|@?{_WORD}{{1,24}})(?: ?[(\[][^()\[\]]{{1,40}}[)\]])?"
    r"[*_\]]*(?: ?:[*_]*(?:\s|$)|：)"
    r"|[\[(]?(?:[\d/.-]{6,10},? )?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm])?"
    r"(?:[\])]| -| [^:]{1,40}:)"
    rf"|<(?:v [^<>]+|[@+]?{_WORD}+)> ?|\[{_SPEAKER}\] |[–—] ?\p{{Lu}}"
    r"|(?:M[RSrs]|MRS|Mrs)\. \p{Lu}{2,}\. |[QA]\. "
)
_TURN_IN_LINE = regex.compile(rf"(?<!\S){_SPEAKER}(?:: |：)")
_HEADED = re.compile(r"[^\W\d][\w.'’-]*(?: [\w.'’-]+){0,2}(?:: |\t)")  # a turn, if the next line is one too
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s|[-=_*~]{2,}")
_SHORTEST, _LONGEST = 40, 260  # bytes and characters: a short sentence of Chinese says more
_NOT_PROSE = re.compile(r"[\\{}<>|=_*^~#@\[\]`]|\w[./]\w+[./]\w|\w\(|\s[,.](?=.)|[\d:]{5}")
_ENDED = re.compile(r"[.!?。！？।؟][\"'”’»)」]*$")


def sentence_around(text: str, start: int, end: int, language: str | None = None) -> tuple[int, int]:
    """Where the sentence that holds ``text[start:end]`` starts and ends. An endless one is cut at a space."""
    first, last = _paragraph(text, start, end)
    flat = _BREAK.sub(lambda found: " " * len(found[0]), text[first:last])
    offset = first
    for cut in _cuts(flat, language or "en"):
        if offset + cut <= start:
            first = offset + cut
        elif offset + cut >= end:
            last = offset + cut
            break
    if start - first > MAX_SIDE:
        first = max(text.find(" ", start - MAX_SIDE, start - MAX_SIDE // 2), start - MAX_SIDE)
    if last - end > MAX_SIDE:
        space = text.rfind(" ", end + MAX_SIDE // 2, end + MAX_SIDE)
        last = end + MAX_SIDE if space < 0 else space
    before, after = flat[first - offset : start - offset], flat[end - offset : last - offset]
    return start - len(before.lstrip()), end + len(after.rstrip())


def one_line(passage: str) -> str:
    """A passage without its line breaks, and without the quoting marks that start the lines of a reply."""
    return " ".join(_BREAK.sub(" ", passage).split())


def flaws(sentence: str) -> int:
    """How far it is from a plain sentence: signs of code, markup or formulas, and an awkward length."""
    fragment, unended = len(sentence.encode(errors="replace")) < _SHORTEST, not _ENDED.search(sentence)
    cut = unended + sentence[:1].islower()
    return len(_NOT_PROSE.findall(sentence)) + 2 * fragment + len(sentence) // _LONGEST + cut


@lru_cache(8)  # a paragraph often has the word several times
def _cuts(paragraph: str, language: str) -> list[int]:
    readable = paragraph.encode(errors="replace").decode()  # half a surrogate pair becomes one "?"
    ends = [found["end_index"] for found in sentencex.get_sentence_boundaries(language, readable)]
    # A transcript may have lost its line breaks. One name before a colon, or two, may be mere prose.
    turns = list(_TURN_IN_LINE.finditer(paragraph)) if ":" in paragraph or "：" in paragraph else []
    spoken = len(turns) > 2 or sum(turn[0].isupper() for turn in turns) > 1
    return sorted(ends + [turn.start() for turn in turns if spoken])


def _paragraph(text: str, start: int, end: int) -> tuple[int, int]:
    """The lines around a span that run on from each other, as far as is worth reading."""
    low, high = max(0, start - _READ), min(len(text), end + _READ)

    def line_start(at: int) -> int:
        return max(text.rfind("\n", low, at) + 1, low)

    def line_end(at: int) -> int:
        return high if (found := text.find("\n", at, high)) < 0 else found

    first, last = line_start(start), line_end(end)
    while first > low and _runs_on(text[line_start(first - 1) : first - 1], text[first : line_end(first)]):
        first = line_start(first - 1)
    while last < high and _runs_on(text[line_start(last) : last], text[last + 1 : line_end(last + 1)]):
        last = line_end(last + 1)
    return first + len(_prefix(text[first:start])), last


def _prefix(line: str) -> str:
    found = _PREFIX.match(line)
    return found[0] if found else ""


def _runs_on(upper: str, lower: str) -> bool:
    marks = _prefix(upper), _prefix(lower)
    above, below = upper[len(marks[0]) :].rstrip(), lower[len(marks[1]) :].rstrip()
    if not above or not below or "".join(marks[0].split()) != "".join(marks[1].split()):
        return False
    if any(start.match(below) for start in (_TURN, _FIELD, _ITEM)) or all(map(_HEADED.match, (above, below))):
        return False
    return below[0].islower() or (len(upper) in _WRAPPED and not _FIELD.match(above))
