"""What every question is asked of: a labeled corpus, from memory or from the graph, and its meanings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.locating import numbers_of
from ise_graph.corpus.mentions import Mentions, find_mentions, mentions_of_token, typed_forms
from ise_graph.meaning.encoders.choosing import choose_encoder, successor
from ise_graph.meaning.finding import Read, assigned, find_all, find_lone, found_before, frequent
from ise_graph.meaning.following import recentered
from ise_graph.meaning.meanings import ENOUGH, SEED, THRESHOLD, Meanings, Recipe, Rule, WordMeanings
from ise_graph.meaning.reading import read
from ise_graph.options.questions import Finding
from ise_graph.runtime.kinds import require_kind
from ise_graph.runtime.progress import log


@runtime_checkable
class Stored(Protocol):
    """A corpus in the graph."""

    def __study__(self, finding: Finding) -> "Study": ...


Source = LabeledCorpus | Stored


class Study:
    """Stored meanings answer, unless ``finding`` is not how they were found. Others are found when needed.

    ``window`` is the one that a stored corpus was loaded with.
    """

    def __init__(
        self,
        labeled: LabeledCorpus,
        finding: Finding,
        stored: Meanings | None = None,
        window: int | None = None,
    ) -> None:
        self.labeled, self.corpus, self.window = labeled, labeled.corpus, window
        self.stored = stored or Meanings.none(labeled.corpus)
        self._encoder, self._threshold, self._seed = finding.encoder, finding.threshold, finding.recipe_seed

    @staticmethod
    def of(source: Source, finding: Finding, asker: str) -> "Study":
        if isinstance(source, Stored):
            return source.__study__(finding)
        require_kind(asker, source, LabeledCorpus)
        return Study(source, finding)

    @cached_property
    def recipe(self) -> Recipe:
        """How meanings that are not stored are found: as was asked, or else as the stored ones were."""
        rule = self.stored.rule
        if rule and self._encoder is None:
            encoder = successor(rule.recipe.encoder)
        else:
            encoder = choose_encoder(self.corpus.tokenizer.language, self._encoder)
        _, threshold, seed = rule.recipe if rule else (None, THRESHOLD, SEED)
        return Recipe(
            encoder,
            threshold if self._threshold is None else float(self._threshold),
            seed if self._seed is None else int(self._seed),
        )

    def accepts(self, recipe: Recipe) -> bool:
        """Whether meanings found in that way are what is asked for."""
        return (
            self._threshold in (None, recipe.threshold)
            and self._seed in (None, recipe.seed)
            and (self._encoder is None or self.recipe.encoder == recipe.encoder)
        )

    @cached_property
    def all(self) -> Meanings:
        """Of every word with enough mentions, and of the rarer ones that are stored."""
        stored = self.stored
        kept = [word for word, own in stored.words.items() if self.accepts(own.recipe)]
        if stored.rule and {*frequent(self.corpus, max(stored.rule.min_count, ENOUGH))} <= {*kept}:
            return stored if len(kept) == len(stored.words) else stored.without(stored.words.keys() - kept)
        found = find_all(self.corpus, Rule(self.recipe))
        return found.updated(stored.of(mentions_of_token(self.corpus, word)) for word in kept)

    def word(self, word: str | Iterable[str], mentions: Mentions | None = None) -> WordMeanings:
        """The meanings of a word, a phrase or a list of forms, in all its ``mentions`` in this corpus."""
        forms = typed_forms(word)
        mentions = find_mentions(self.corpus, forms) if mentions is None else mentions
        token = mentions.word.partition(", ")[0] if len(forms) == 1 else ""
        if token in self.stored.words and not self.accepts(self.stored.words[token].recipe):
            log.warning(
                f"The stored meanings of {token!r} have another encoder, threshold or seed. These are "
                "found anew, with numbers of their own, and are not stored."
            )
        elif token in self.stored.words:
            return replace(_laid_over(self.stored, token, mentions), stored=True)
        known = found_before(self.corpus, Rule(self.recipe))
        if known and token in known.words:
            return _laid_over(known, token, mentions)
        return find_lone(self.stored, mentions, self.recipe)


def _laid_over(known: Meanings, word: str, mentions: Mentions) -> WordMeanings:
    """A search also finds a word's other spellings, which are not its tokens and are assigned here."""
    corpus, at = known.corpus, mentions.positions
    other = (mentions.widths != 1) | ~np.isin(corpus.tokens[at], numbers_of(corpus, [word]))
    numbers, confidence = known.numbers[at], known.confidence[at]
    if other.any():
        inventory = recentered(known, [word], np.ones(len(corpus.tokens), bool)).words[word]
        rest = mentions.select(other)
        found = assigned(Read(rest, read(rest, inventory.recipe.encoder)), inventory)
        numbers[other], confidence[other] = found.numbers, found.confidence
    return WordMeanings(mentions, numbers, confidence, known.words[word])
