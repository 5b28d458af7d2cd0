"""The contexts that mark each meaning, and a short name made of them."""

from collections import Counter
from itertools import filterfalse, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.neighbors import find_originals, neighbors, stop_words, word_counts
from ise_graph.text.mentions import Mentions

_WIDTH = 6  # tokens on each side
_NEARNESS = 1 / np.sqrt(np.r_[_WIDTH:0:-1, 1 : _WIDTH + 1])
_CONTEXTS = 10
_NAME_PARTS = 3
_LOOKED_AT = 40  # mentions, to see whether a context forms a phrase with the word


class Description(NamedTuple):
    """A context comes with the number of the meaning's mentions, copies aside, that have it nearby."""

    name: str
    contexts: list[tuple[str, int]]


def describe(
    mentions: Mentions, numbers: NDArray[np.integer], originals: NDArray[np.int64] | None = None
) -> dict[int, Description]:
    """Describe any grouping of a word's mentions, such as one after a merge. It needs no encoder."""
    originals = find_originals(mentions) if originals is None else originals
    counted = np.unique(np.column_stack([originals, numbers]), axis=0, return_index=True)[1]
    mentions, numbers = mentions.select(counted), np.asarray(numbers)[counted]
    corpus, around = mentions.corpus, neighbors(mentions, _WIDTH)
    around[np.isin(around, corpus.tokens[mentions.positions])] = -1
    rows, columns = np.nonzero(around >= 0)
    tokens, words = np.unique(around[rows, columns], return_inverse=True)
    once = np.unique(rows * len(tokens) + words, return_index=True)[1]
    rows, columns, words = rows[once], columns[once], words[once]
    in_corpus, everywhere = word_counts(corpus)[tokens], np.bincount(words, minlength=len(tokens))

    found: dict[int, Description] = {}
    kinds = np.unique(numbers).tolist()
    for number in kinds:
        own, size = numbers[rows] == number, int(np.count_nonzero(numbers == number))
        counts = np.bincount(words[own], minlength=len(tokens))
        by_chance = (in_corpus - counts) * own.sum() / size / np.maximum(len(corpus.tokens) - own.sum(), 1)
        elsewhere = np.maximum((everywhere - counts) / max(len(numbers) - size, 1), by_chance)
        nearness = np.bincount(words[own], _NEARNESS[columns[own]], len(tokens)) / np.maximum(counts, 1)
        # One document that repeats a word should not name a meaning.
        documents = np.unique(mentions.rows[rows[own]] * len(tokens) + words[own]) % max(len(tokens), 1)
        support = np.sqrt(counts * np.bincount(documents, minlength=len(tokens))) - 0.9
        scores = support * nearness * np.log(np.maximum(counts, 0.5) / (size * elsewhere + 0.5))
        (marking,) = np.nonzero((counts > 0) & (scores > 0))
        ranked = sorted((-round(scores[w], 6), corpus.words[tokens[w]], w) for w in marking.tolist())
        best = [(word, w) for _, word, w in ranked if _is_telling(word)][:_CONTEXTS]
        phrases = (
            _phrase(mentions.select(rows[own & (words == w)][:_LOOKED_AT]), word)
            for word, w in _unlike(best if len(kinds) > 1 else [], mentions.word)
        )
        # A corpus keeps "not" and may keep "the", which say nothing on their own.
        parts = islice(filterfalse(stop_words(corpus.tokenizer.language).__contains__, phrases), _NAME_PARTS)
        name = ", ".join(parts) or mentions.word.replace("_", " ")
        if any(name == other.name for other in found.values()):
            name += f" ({number})"
        found[number] = Description(name, [(word, int(counts[w])) for word, w in best])
    return found


def _is_telling(word: str) -> bool:
    return not word.isascii() or sum(map(str.isalpha, word)) > 1


def _unlike(contexts: list[tuple[str, int]], word: str) -> list[tuple[str, int]]:
    """Those that are no form of the word or of each other."""
    kept, seen = [], [word]
    for context, index in contexts:
        if not any(_are_forms(context, other) for other in seen):
            kept.append((context, index))
            seen.append(context)
    return kept


def _are_forms(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > 2 and len(long) - len(short) <= 3 and long.startswith(short[: max(len(short) - 1, 4)])


def _phrase(mentions: Mentions, context: str) -> str:
    """ "hard drive" for "hard", if that is how most of these mentions have it."""
    context, phrases = context.replace("_", " "), Counter[str]()
    for text, start, end in zip(mentions.texts, mentions.starts, mentions.ends, strict=True):
        for gap in (" ", "-", ""):
            reach, word = len(context + gap), " ".join(text[start:end].lower().split())
            if text[max(start - reach, 0) : start].lower() == context + gap:
                phrases[context + gap + word] += 1
            elif text[end : end + reach].lower() == gap + context:
                phrases[word + gap + context] += 1
    return next((phrase for phrase, count in phrases.most_common(1) if 2 * count > len(mentions)), context)
