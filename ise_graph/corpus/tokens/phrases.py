"""Pairs of words that belong together."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from ise_graph.corpus.tokens.tokenizer import MAX_TOKEN_LENGTH, Tokenizer, adjacent

_MIN_COUNT = 5
_MIN_NPMI = 0.5


def learn_phrases(texts: Iterable[str], tokenizer: Tokenizer) -> frozenset[str]:
    """Adjacent words with a high normalized pointwise mutual information."""
    words, pairs = Counter[str](), Counter[tuple[str, str]]()
    for text in texts:
        spans = tokenizer.spans(text)
        words.update(span.word for span in spans)
        pairs.update((a.word, b.word) for a, b in pairwise(spans) if adjacent(text, a, b))
    total = words.total()
    return frozenset(
        f"{a} {b}"
        for (a, b), count in pairs.items()
        if count >= _MIN_COUNT
        and a != b
        and len(a) + len(b) < MAX_TOKEN_LENGTH
        and not (a.isdigit() or b.isdigit())
        and math.log(count * total / (words[a] * words[b])) >= _MIN_NPMI * math.log(total / count)
    )
