"""Labeled vectors in the formats of gensim, Arrow, spreadsheets and TensorBoard."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.exports.tables import arrow, write_csv
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding

KINDS = ("senses", "contexts", "identities", "meanings")
PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_PROJECTOR_CONFIG = 'embeddings {\n  tensor_path: "vectors.tsv"\n  metadata_path: "metadata.tsv"\n}\n'
_UNSAFE_IN_KEY = re.compile(r"[\s%|\x00-\x1f\x7f-\x9f]")
_UNSAFE_IN_TSV = re.compile(r"[^\S ]|[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Vectors:
    """``labels`` has the columns that name each row of ``matrix``, and then its count."""

    labels: pd.DataFrame
    matrix: NDArray[np.float32]

    @classmethod
    def of(cls, embedding: Embedding | MeaningEmbedding, kind: str, min_count: int) -> Self:
        """Commonest first, which gensim's ``limit`` and ``restrict_vocab`` rely on."""
        if isinstance(embedding, MeaningEmbedding):
            if kind not in ("senses", "meanings"):  # the first is the default
                raise InputError(f"A MeaningEmbedding has no vectors of {kind}. Export its `embedding`.")
            labels = embedding.table.filter(["word", "meaning", "name", "count"]).reset_index(drop=True)
            kind, matrix = "meanings", embedding.vectors
        elif kind == "meanings":
            raise InputError(
                "An Embedding has no meanings. Export the Graph, or what ise.embed_meanings returns."
            )
        elif kind == "senses":
            labels, matrix = embedding.vocabulary.table(), embedding.vectors
        elif kind == "contexts":
            names = embedding.vocabulary
            labels = pd.DataFrame({"word": names.words, "count": names.word_counts})
            matrix = embedding.context_vectors
        elif kind == "identities":
            names = embedding.vocabulary
            labels = pd.DataFrame({"identity": names.identities, "count": names.identity_counts})
            matrix = embedding.identity_vectors
        else:
            raise InputError(f"There are no vectors called {kind!r}. Choose one of {listing(KINDS)}.")
        kept = labels[labels["count"] >= min_count].sort_values("count", ascending=False, kind="stable")
        if kept.empty:
            raise InputError(
                f"None of the {kind} occurs {min_count:,} times or more. Lower {option('min_count')}."
            )
        return cls(kept.reset_index(drop=True), np.ascontiguousarray(matrix[kept.index], "<f4"))

    def keys(self) -> list[str]:
        """Word and identity or meaning, joined by a bar and percent-encoded where they would split it."""
        names = self.labels.drop(columns=["count", "name"], errors="ignore").itertuples(index=False)
        return ["|".join(_escape(str(name), _UNSAFE_IN_KEY) for name in row) for row in names]

    def numbers(self, separator: str) -> Iterator[str]:
        """Each row as text. Nine digits give every float32 back exactly."""
        line = separator.join(["%.9g"] * self.matrix.shape[1])
        with progress.task("Writing vectors", total=len(self.matrix)) as task:
            for row in self.matrix:
                yield line % tuple(row.tolist())
                task.advance()


def write_word2vec(vectors: Vectors, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        print(*vectors.matrix.shape, file=stream)
        stream.writelines(
            f"{key} {row}\n" for key, row in zip(vectors.keys(), vectors.numbers(" "), strict=True)
        )


def write_word2vec_binary(vectors: Vectors, file: Path) -> None:
    with file.open("wb") as stream:
        stream.write(b"%d %d\n" % vectors.matrix.shape)
        for key, row in zip(vectors.keys(), vectors.matrix, strict=True):
            stream.write(b"%s %s\n" % (key.encode(), row.tobytes()))


def write_parquet(vectors: Vectors, file: Path) -> None:
    pa = arrow()
    column = pa.FixedSizeListArray.from_arrays(vectors.matrix.ravel(), vectors.matrix.shape[1])
    arrow("pyarrow.parquet").write_table(pa.table({**vectors.labels.to_dict("list"), "vector": column}), file)


def write_spreadsheet(vectors: Vectors, file: Path) -> None:
    header = [*vectors.labels.columns, *(f"v{column}" for column in range(vectors.matrix.shape[1]))]
    rows = zip(vectors.labels.itertuples(index=False), vectors.numbers(" "), strict=True)
    write_csv(file, header, ([*labels, *map(float, numbers.split())] for labels, numbers in rows))


def write_projector(vectors: Vectors, folder: Path) -> None:
    tensor, metadata, config = (folder / name for name in PROJECTOR_FILES)
    with tensor.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{row}\n" for row in vectors.numbers("\t"))
    # The projector splits at tabs and line ends, knows no quoting, and shows the first column.
    labels = vectors.labels.copy()
    if {"word", "identity"} <= set(labels):
        labels.insert(0, "sense", labels["word"] + "|" + labels["identity"])
    elif "meaning" in labels:
        labels.insert(0, "label", labels["word"] + "|" + labels.get("name", labels["meaning"]).astype(str))
    with metadata.open("w", encoding="utf-8", newline="\n") as stream:
        for row in [labels.columns, *labels.itertuples(index=False)]:
            print(*(_escape(str(cell), _UNSAFE_IN_TSV) for cell in row), sep="\t", file=stream)
    config.write_text(_PROJECTOR_CONFIG, encoding="utf-8")


def _escape(text: str, unsafe: re.Pattern[str]) -> str:
    return unsafe.sub(lambda match: quote(match[0], safe=""), text)
