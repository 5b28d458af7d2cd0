"""Documents as flat arrays of tokens, before and after each token gets an identity."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.tokens.encoding import encode
from ise_graph.corpus.tokens.tokenizer import Tokenizer


@dataclass(frozen=True, slots=True)
class Document:
    """One text. ``metadata`` values are str, int, float, bool or lists of str; from a query, also dates."""

    id: str
    text: str
    labels: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str | None:
        """The label that the document's tokens take."""
        return self.labels[0] if self.labels else None


def content_id(text: str, labels: Iterable[str]) -> str:
    """The id of a document that was given none. Others with its text and labels add "-2", "-3" to it."""
    content = "\0".join([text, *map(str.casefold, labels)])
    return hashlib.blake2b(content.encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Document ``d`` is ``tokens[offsets[d]:offsets[d + 1]]``, each token an index into ``words``.

    Stop words are gone; rare words are still here. ``tags``, if given, has for each token an
    index into ``tag_names``. ``columns`` holds the arguments with which ``read`` would choose the same
    columns in another file, as JSON values; for files, its "origin" has their paths and layout.
    ``details`` says what ``read`` found, such as the format, and is not stored.
    """

    documents: Sequence[Document]
    words: Sequence[str]
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    tokenizer: Tokenizer
    preset: str = "default"
    tags: NDArray[np.int32] | None = None
    tag_names: Sequence[str] = ()
    columns: Mapping[str, Any] = field(default_factory=dict)
    details: Mapping[str, Any] | None = None

    @classmethod
    def from_documents(
        cls, documents: Iterable[Document], tokenizer: Tokenizer, preset: str = "default"
    ) -> Self:
        """Tokenize documents as they are. ``ise.read`` also checks them and chooses the tokenizer."""
        kept = list(documents)
        words, tokens, offsets = encode([document.text for document in kept], tokenizer)
        return cls(kept, words, tokens, offsets, tokenizer, preset)

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} documents, {len(self.tokens):,} tokens, {len(self.words):,} words>"

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of tokens."""
        return np.diff(self.offsets)

    def positions(self, rows: Sequence[int] | NDArray[np.integer]) -> NDArray[np.int64]:
        """Where in ``tokens`` the documents at ``rows`` are, one after the other."""
        rows = np.asarray(rows, np.int64)
        lengths = self.lengths[rows]
        return np.repeat(self.offsets[rows + 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> Self:
        """The documents at ``rows``, which may repeat. ``words`` stays as it is."""
        positions = self.positions(rows)
        return replace(
            self,
            documents=[self.documents[row] for row in rows],
            tokens=self.tokens[positions],
            offsets=np.concatenate([[0], np.cumsum(self.lengths[np.asarray(rows, np.int64)])]),
            tags=None if self.tags is None else self.tags[positions],
        )


@dataclass(frozen=True, eq=False, repr=False)
class LabeledCorpus:
    """A corpus in which token ``t`` has the identity ``identities[token_identities[t]]``.

    ``kind`` is "category", "sentiment", "topic" or "tags". ``options`` holds the recognizer's
    settings as JSON values, so that later documents can be treated alike.
    """

    corpus: Corpus
    kind: str
    identities: Sequence[str]
    token_identities: NDArray[np.int32]
    options: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.corpus)

    def __repr__(self) -> str:
        return f"<LabeledCorpus: {len(self):,} documents, {len(self.identities):,} {self.kind} identities>"

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> Self:
        """The documents at ``rows``, which may repeat."""
        identities = self.token_identities[self.corpus.positions(rows)]
        return replace(self, corpus=self.corpus.select(rows), token_identities=identities)
