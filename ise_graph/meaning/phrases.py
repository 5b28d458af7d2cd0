"""The phrase that tells one meaning of a word from its others, as "river bank" or "gave up" does."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions

OFTEN = 0.25  # of a meaning's mentions, which must have a word beside them if it is to say something
_READ = 100  # mentions of a meaning
_REACH = 40  # characters on each side of one
_TEXTS, _OPENING = 200, 2_000  # documents, and characters of each, that show how common words are
_SHAPES = ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))  # words before the mention, and after it
_PHRASE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")


class Phrases:
    """They are read from the text, since the tokens lack the stop words that many a meaning goes with."""

    def __init__(self, corpus: Corpus, tells: Callable[[str], bool]) -> None:
        self._corpus, self._tells = corpus, tells
        self._words = replace(corpus.tokenizer, stop_words=frozenset(), phrases=frozenset(), lemmas=False)

    def typical(self, samples: Mapping[int, Mentions]) -> dict[int, str]:
        """For each meaning, the phrase that most exceeds chance and the other meanings. It may have none."""
        samples = {n: own.select(slice(None, None, len(own) // _READ + 1)) for n, own in samples.items()}
        counts = {number: Counter(self._around(own)) for number, own in samples.items()}
        best = {}
        for number, own in counts.items():
            size, scores = len(samples[number]), {"": 0.0}
            for (phrase, ends), count in own.items():
                if count < (2 if all(map(self._tells, ends)) else max(3, OFTEN * size)):
                    continue
                rate = max(self._seen[word] + 1 for word in ends) / (self._total + 2)
                rival = max(counts[n][phrase, ends] / (len(samples[n]) + 1) for n in counts if n != number)
                # Each word has "the" beside it, so a phrase counts for more the rarer its ends.
                lift = count / (size * max(rate, rival) + 1)
                scores[phrase] = (count - 1) * math.log(lift) * math.log(rate) ** 2
            best[number] = max(scores, key=scores.__getitem__)
        return best

    def _around(self, mentions: Mentions) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The phrases of each mention, with the other words that end them."""
        places = zip(mentions.texts, mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
        for whole, start, end in places:
            low = max(start - _REACH, 0)
            text, start, end = whole[low : end + _REACH], start - low, end - low
            spans = self._words.spans(text)[bool(low) : -1 if low + len(text) < len(whole) else None]  # uncut
            before, after = [s for s in spans if s.end <= start], [s for s in spans if s.start >= end]
            for left, right in _SHAPES:
                if left > len(before) or right > len(after):
                    continue
                ends = ([before[-left]] if left else []) + ([after[right - 1]] if right else [])
                first, last = min(start, ends[0].start), max(end, ends[-1].end)
                phrase = " ".join(text[first:last].lower().split())
                words, outside = tuple(span.word for span in ends), text[first - 1 : first] + text[last:][:1]
                if _PHRASE.fullmatch(phrase) and "-" not in outside and mentions.word not in words:
                    yield phrase, words

    @cached_property
    def _seen(self) -> Counter[str]:
        documents = self._corpus.documents[:: len(self._corpus) // _TEXTS + 1]
        return Counter(word for document in documents for word in self._words(document.text[:_OPENING]))

    @cached_property
    def _total(self) -> int:
        return self._seen.total()
