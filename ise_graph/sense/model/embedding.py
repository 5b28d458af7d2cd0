"""Trained vectors, apart from the trainer."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.errors import InputError, require_count
from ise_graph.sense.model.disambiguation import Disambiguator
from ise_graph.sense.model.geometry import Matrix
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.model.serializing import read_model, write_model
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """``vectors`` has a row for each sense of ``vocabulary``, ``context_vectors`` for each word and
    ``identity_vectors`` for each identity. ``training`` records the run as JSON values.
    """

    vocabulary: Vocabulary
    vectors: Matrix
    context_vectors: Matrix
    identity_vectors: Matrix
    settings: Settings
    training: Mapping[str, Any] = field(default_factory=dict)

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return int(self.vectors.shape[1])

    def __repr__(self) -> str:
        return f"<Embedding: {len(self.vocabulary):,} senses, {self.vector_size} dimensions>"

    def vector(self, word: str, identity: str) -> Matrix:
        """The vector of a word as one identity uses it."""
        return self.vectors[self._row(word, identity)]

    def senses(self, word: str, *, topn: int = 5) -> pd.DataFrame:
        """A word's senses, commonest first: identity, count, share of the word, and nearest words."""
        names = self.vocabulary
        rows = names.sense_rows(self.settings.tokenizer.normalize(word))
        rows = rows[np.argsort(-names.sense_counts[rows], kind="stable")]
        table = names.table(rows)
        table["share"] = table["count"] / table["count"].sum()
        table["nearest"] = [
            self.most_similar(word, identity, topn=topn, within=identity)["word"].tolist()
            for identity in table["identity"]
        ]
        return table

    def most_similar(
        self,
        word: str,
        identity: str | None = None,
        *,
        topn: int = 10,
        within: str | None = None,
        across: bool = False,
        min_count: int = NEIGHBOR_MIN_COUNT,
    ) -> pd.DataFrame:
        """The senses of other words that are nearest to a sense: word, identity, count and cosine.

        Without ``identity``, the word's commonest sense is used. ``within`` searches one identity, and
        ``across`` all but the sense's own. Senses rarer than ``min_count`` are left out.
        """
        names, row = self.vocabulary, self._row(word, identity)
        passed = names.sense_words == names.sense_words[row]
        if across:
            passed |= names.sense_identities == names.sense_identities[row]
        return nearest_senses(self, self.vectors[row], passed, topn, within, min_count)

    def disambiguate(self, text: str | Sequence[str] | Corpus, *, probabilities: bool = True) -> pd.DataFrame:
        """The sense of each token of a text, a list of tokens or a corpus. Stop words have no row.

        The columns are position, word, identity (the most probable; None for an unknown word), its
        probability, and ``probabilities``, a dict of all the word's identities. A corpus adds ``document``.
        """
        tokenizer = self.settings.tokenizer
        if isinstance(text, Corpus):
            if text.tokenizer != tokenizer:
                text = Corpus.from_documents(text.documents, tokenizer)
            table = self._disambiguator.table(text, probabilities)
            ids = np.array([document.id for document in text.documents], object)
            table.insert(0, "document", np.repeat(ids, text.lengths))
            return table
        if isinstance(text, list | tuple) and all(isinstance(token, str) for token in text):
            text = " ".join(text)
        if not isinstance(text, str):
            raise InputError(
                f"disambiguate takes a text, a list of tokens or a Corpus, not a {type(text).__name__}."
            )
        return self._disambiguator.table(
            Corpus.from_documents([Document("", text)], tokenizer), probabilities
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a folder of ``.npy`` and JSON files. It may replace a saved model, and nothing else."""
        write_model(Path(path), self)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, mmap: bool = False) -> Self:
        """Read a saved model. With ``mmap``, the vectors stay on disk."""
        return cls(**read_model(Path(path), mmap))

    @cached_property
    def _disambiguator(self) -> Disambiguator:
        return Disambiguator(self.vocabulary, self.vectors, self.context_vectors, self.settings)

    def _row(self, word: str, identity: str | None) -> int:
        word = self.settings.tokenizer.normalize(word)
        if identity is not None:
            return self.vocabulary.sense_row(word, str(identity))
        rows = self.vocabulary.sense_rows(word)
        return int(rows[np.argmax(self.vocabulary.sense_counts[rows])])


def nearest_senses(
    embedding: Embedding, vector: Matrix, passed: NDArray[np.bool_], topn: int, within: str | None, least: int
) -> pd.DataFrame:
    """The nearest senses that are not ``passed`` over, and were seen at ``least`` so many times."""
    require_count("topn", topn)
    names = embedding.vocabulary
    allowed = ~passed & (names.sense_counts >= least)
    if within is not None:
        allowed &= names.sense_identities == names.identity_row(str(within))
    rows = np.flatnonzero(allowed)
    (best,), (cosines,) = nearest(vector[None], embedding.vectors[rows], topn)
    return names.table(rows[best[best >= 0]]).assign(cosine=cosines[best >= 0].astype(float))


def disambiguator_of(embedding: Embedding) -> Disambiguator:
    return embedding._disambiguator
