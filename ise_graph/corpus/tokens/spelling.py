"""One spelling for each word, and the ways of writing it that a search does not tell apart."""

import unicodedata

import regex

_SPELLING = {
    **dict.fromkeys(map(ord, "’´ʼ"), "'"),
    **dict.fromkeys([0, 0xAD, 0x2060, 0xFE0E, 0xFE0F, 0xFEFF, *range(0xD800, 0xE000)]),
    # Ligatures from PDFs, and full-width ASCII
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in [*range(0xFB00, 0xFB07), *range(0xFF01, 0xFF5F)]
    },
}
APOSTROPHES = "'’‘ʼʻ´`′＇׳"
HYPHENS = "-‐‑‒–−﹣－־"

_OPTIONAL = [
    *range(0x0591, 0x05BE), 0x05BF, 0x05C1, 0x05C2, 0x05C4, 0x05C5, 0x05C7,  # Hebrew points
    *range(0x0610, 0x061B), *range(0x064B, 0x0660), 0x0670, *range(0x06D6, 0x06EE),  # Arabic vowels
    0x0640, 0x093C, 0x200C, 0x200D,  # the stretching stroke, the nukta, and joiners
]  # fmt: skip
_STRESS = "\u0300\u0301"
_ALIKE = {
    **dict.fromkeys(_OPTIONAL),
    **dict.fromkeys(map(ord, APOSTROPHES), "'"),
    **dict.fromkeys(map(ord, HYPHENS), "-"),
    **str.maketrans("أإآٱىیکةۀёѐѝșț♯۰۱۲۳۴۵۶۷۸۹", "ااااييكههееиşţ#٠١٢٣٤٥٦٧٨٩"),
    ord("œ"): "oe",
}
_GREEK_VOWEL = regex.compile(r"[αεο]υ|[αεου]ι|[αεηιουω]")
_GREEK_MARKS = regex.compile(r"(?<=\p{Greek})\p{M}+")
_DIAERESIS = "\u0308"


def spell(word: str, language: str | None) -> str:
    """Lower case and NFC, without the characters that do not show."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word.translate(_SPELLING))
    if language in ("tr", "az"):
        word = word.replace("I", "ı")
    # Python lowers İ to two characters, and some letters compose only in lower case.
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.replace("İ", "i").lower())


def fold(text: str) -> str:
    """Without case and optional marks, and with one of the characters that keyboards have for a letter."""
    if text.isascii():
        return text.lower().replace("`", "'")
    # NFKC would make a space and an accent of an apostrophe, and may bring out marks that were composed.
    text = unicodedata.normalize("NFKC", text.translate(_ALIKE)).casefold().translate(_ALIKE)
    return "".join(
        letter
        for before, letter in zip(" " + text, text, strict=False)
        if not (letter in _STRESS and "\u0400" <= before <= "\u04ff")
    )


def unaccented(folded: str) -> set[str]:
    """A Greek word as it is written in capitals, which keep only a diaeresis, and with no marks at all.

    A word of one syllable has an accent only to tell it from another, as ή (or) from η (the), and keeps it.
    """
    if folded.isascii() or len(_GREEK_VOWEL.findall(letters := unicodedata.normalize("NFD", folded))) < 2:
        return set()
    capitals = _GREEK_MARKS.sub(lambda marks: _DIAERESIS if _DIAERESIS in marks[0] else "", letters)
    return {unicodedata.normalize("NFC", own) for own in (capitals, _GREEK_MARKS.sub("", letters))} - {folded}
