"""Text to tokens."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Self

import regex

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'[\p{L}\p{M}]+)*")


@dataclass(frozen=True)
class Tokenizer:
    """Splits text. It is stored with a corpus and applied to every later query and text."""

    stop_words: frozenset[str] = frozenset()

    def __call__(self, text: str) -> list[str]:
        return [word for word in _WORD.findall(self.normalize(text)) if word not in self.stop_words]

    def normalize(self, word: str) -> str:
        """A word that a user typed, spelled as the vocabulary would hold it."""
        return unicodedata.normalize("NFC", word).lower().replace("’", "'")

    def to_dict(self) -> dict[str, Any]:
        return {"stop_words": sorted(self.stop_words)}

    @classmethod
    def from_dict(cls, settings: dict[str, Any]) -> Self:
        return cls(frozenset(settings["stop_words"]))
