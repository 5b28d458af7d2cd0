"""The ways of writing one word that a search does not tell apart."""

import unicodedata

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
