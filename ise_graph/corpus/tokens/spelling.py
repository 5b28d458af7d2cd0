"""One spelling for each word: lower case and NFC, without the characters that do not show."""

import unicodedata

_SPELLING = {
    **dict.fromkeys(map(ord, "’´ʼ"), "'"),
    **dict.fromkeys([0, 0xAD, 0x2060, 0xFE0E, 0xFE0F, 0xFEFF, *range(0xD800, 0xE000)]),
    # Ligatures from PDFs, and full-width ASCII
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in [*range(0xFB00, 0xFB07), *range(0xFF01, 0xFF5F)]
    },
}


def spell(word: str, language: str | None) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", word.translate(_SPELLING))
    if language in ("tr", "az"):
        word = word.replace("I", "ı")
    # Python lowers İ to two characters, and some letters compose only in lower case.
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.replace("İ", "i").lower())
