"""Vectors of words' meanings, in the space of an embedding's senses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.runtime.errors import InputError, NotFoundError, listing, require_count, suggestion
from ise_graph.sense.model.embedding import Embedding, nearest_senses
from ise_graph.sense.model.geometry import Matrix
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT


@dataclass(frozen=True, eq=False, repr=False)
class MeaningEmbedding:
    """``vectors`` has a row for each row of ``table``.

    The table's columns are word, meaning (its number), count and identities, a dict of the mentions in
    each. It may have more, such as name.
    """

    embedding: Embedding
    table: pd.DataFrame
    vectors: Matrix

    def __post_init__(self) -> None:
        expected = (len(self.table), self.embedding.vector_size)
        if self.vectors.shape != expected:
            raise InputError(f"The meanings' vectors have the shape {self.vectors.shape}, not {expected}.")

    def __repr__(self) -> str:
        return f"<MeaningEmbedding: {len(self.table):,} meanings of {self.table['word'].nunique():,} words>"

    def vector(self, word: str, meaning: int) -> Matrix:
        """The vector of one meaning of a word."""
        return self.vectors[self._row(word, meaning)]

    def most_similar(
        self,
        word: str,
        meaning: int,
        *,
        topn: int = 10,
        within: str | None = None,
        min_count: int = NEIGHBOR_MIN_COUNT,
    ) -> pd.DataFrame:
        """The senses of other words that are nearest to a meaning, as ``Embedding.most_similar`` has them."""
        names, row = self.embedding.vocabulary, self._row(word, meaning)
        own = names.sense_words == names.word_index.get(self.table["word"].iloc[row], -1)
        return nearest_senses(self.embedding, self.vectors[row], own, topn, within, min_count)

    def most_similar_meanings(
        self, word: str, meaning: int, *, topn: int = 10, min_count: int = NEIGHBOR_MIN_COUNT
    ) -> pd.DataFrame:
        """The meanings of other words that are nearest to a meaning: word, meaning, count and cosine."""
        require_count("topn", topn)
        table, row = self.table, self._row(word, meaning)
        rows = np.flatnonzero((table["count"] >= min_count) & (table["word"] != table["word"].iloc[row]))
        (best,), (cosines,) = nearest(self.vectors[row][None], self.vectors[rows], topn)
        found = table.iloc[rows[best]].drop(columns="identities").reset_index(drop=True)
        return found.assign(cosine=cosines.astype(float))

    def rows_of(self, word: str) -> NDArray[np.intp]:
        """Where a word's meanings are in ``table``."""
        word, words = self.embedding.settings.tokenizer.normalize(str(word)), self.table["word"]
        if not len(rows := np.flatnonzero(words == word)):
            raise NotFoundError(
                f"No meaning of {word!r} has a vector: its meanings were not found, or the embedding lacks "
                f"the word.{suggestion(word, words.unique())}"
            )
        return rows

    def _row(self, word: str, meaning: int) -> int:
        rows = self.rows_of(word)
        numbers = self.table["meaning"].iloc[rows].tolist()
        if meaning not in numbers:
            raise NotFoundError(f"{word!r} has no meaning {meaning!r}. Its meanings are {listing(numbers)}.")
        return int(rows[numbers.index(meaning)])
