"""Text as a model's pieces."""

import json
from pathlib import Path
from typing import Any


class Splitter:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        rules = json.loads(file.read_bytes()) | {"padding": None, "truncation": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(rules))
        # tokenizers 1 needs this step, and transformers keeps an earlier release installed.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def __call__(self, text: str, special: bool = False) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=special).ids
