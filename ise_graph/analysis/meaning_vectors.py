"""Find some words' meanings and give them vectors, in memory."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.mentions import typed_forms
from ise_graph.meaning.finding import find
from ise_graph.options.base import takes
from ise_graph.options.questions import Finding
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.training import train_meanings
from ise_graph.study import Study


@takes(Finding)
def embed_meanings(
    embedding: Embedding, labeled: LabeledCorpus, words: str | Iterable[str], **options: Any
) -> MeaningEmbedding:
    """A vector for each meaning of each of ``words``, in the space of the embedding's senses.

    ``labeled`` is the text that the embedding was trained on. The meanings, with their numbers and names,
    are those that ``ise.meanings`` finds with the same ``threshold``, ``encoder`` and ``seed``.
    """
    require_kind("embed_meanings", embedding, Embedding)
    study = Study.of(labeled, Finding(**options), "labeled")
    spelled = list(dict.fromkeys(map(embedding.settings.tokenizer.normalize, typed_forms(words))))
    for word in spelled:
        embedding.vocabulary.word_row(word)  # refused now, and not after the slow part
    found = find(study.stored, spelled, study.recipe)
    positions = np.flatnonzero(found.numbers)
    trained = train_meanings(embedding, labeled, positions, found.numbers[positions])
    table = trained.table.copy()
    keys = zip(table["word"], table["meaning"], strict=True)
    table.insert(2, "name", [found.words[word].names[number] for word, number in keys])
    return replace(trained, table=table)
