"""The vectors of meanings, which belong to the published run as those of the senses do."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.graph.meaning_upkeep import settle
from ise_graph.graph.meanings import none_stored, reader_of, with_lexicon
from ise_graph.induction.lexicon import THRESHOLD, Lexicon, WordMeanings, meaning_number
from ise_graph.model.embedding import Embedding
from ise_graph.model.meanings import MeaningEmbedding
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError, StateError
from ise_graph.store.meanings.reading import MeaningReader, StoredShelf
from ise_graph.store.records import SLOTS, CorpusRecord
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.stored import StoredCorpus
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.training import train_meanings

Vectors = dict[tuple[str, int], NDArray[np.float32]]  # by word and number


def vectors_of(embedding: Embedding, labeled: LabeledCorpus, words: Iterable[WordMeanings]) -> Vectors:
    return _train(embedding, labeled, [(found.mentions.positions, found.numbers) for found in words])


def fill_idle_slot(stored: StoredCorpus, embedding: Embedding | None) -> None:
    """Before the pointer moves, train the meanings against the new run or, with None, the previous one."""
    if not reader_of(stored).any:
        return
    with stored.writer() as writer:
        settle(stored, writer)
        reader, labeled = reader_of(stored), stored.labeled()
        record, words, uses = reader.record, list(reader.words()), []
        embedding = embedding or read_snapshot(stored.connection, stored.name, record["previous_run"])
        try:
            for use in StoredShelf(reader, labeled.corpus).uses(words):
                uses.append((use.positions, np.full(len(use.positions), use.number, np.int32)))
        except StateError as error:  # that must not keep the senses from being published
            progress.log.warning(f"Some meanings get no vector. {error}")
        vectors, nodes = _train(embedding, labeled, uses), reader.nodes(words)
        with progress.task("Writing the vectors of meanings", total=len(nodes)) as task:
            for first in range(0, len(nodes), 1_000):
                some = nodes[first : first + 1_000]
                own = (vectors.get((node["word"], node["number"])) for node in some)
                columns = {"ids": [node["node"] for node in some]}
                columns["vectors"] = [None if vector is None else vector.tolist() for vector in own]
                writer.write_rows(
                    "meanings/vectors", columns, task=task, slot=SLOTS[record["slot"] == SLOTS[0]]
                )


def meaning_embedding(stored: StoredCorpus) -> MeaningEmbedding:
    """The stored meanings that have a vector."""

    def read(record: CorpusRecord) -> MeaningEmbedding:
        reader = MeaningReader(stored.connection, record)
        if not (words := list(reader.words())):
            raise none_stored(stored.name)
        return _stored_embedding(stored.embedding(), reader, words)

    return stored.consistently(read)


def most_similar(
    stored: StoredCorpus, word: str, meaning: int | str, *, recipe: dict[str, Any], **options: Any
) -> pd.DataFrame:
    """The senses that are nearest to a meaning. One that is not stored is found and trained first."""
    if not isinstance(word, str):
        raise InputError(f"Give the word as text, not {word!r:.60}.")

    def nearest(known: MeaningEmbedding, names: dict[int, str]) -> pd.DataFrame:
        number = meaning_number(spelled, names, meaning)
        if number not in known.table["meaning"].tolist():
            raise NotFoundError(
                f"Meaning {number} of {spelled!r} has no vector, as the published run saw no mention of it. "
                "If its documents are newer than the vectors, run `ise embed`."
            )
        table = known.most_similar(spelled, number, **options)
        table.attrs = {"word": spelled, "meaning": number, "name": names[number]}
        return table

    def from_stored(record: CorpusRecord) -> pd.DataFrame | None:
        reader = MeaningReader(stored.connection, record)
        names = {node["number"]: node["name"] for node in reader.nodes([spelled], ["name"])}
        return nearest(_stored_embedding(stored.embedding(), reader, [spelled]), names) if names else None

    def from_found(labeled: LabeledCorpus, lexicon: Lexicon) -> pd.DataFrame:
        embedding = stored.embedding()
        embedding.vocabulary.word_row(spelled)
        found = lexicon.of(word)
        return nearest(
            train_meanings(embedding, labeled, found.mentions.positions, found.numbers), dict(found.names)
        )

    stored.record().require_run()
    spelled = stored.record().settings.tokenizer.normalize(word)
    usual = recipe.get("encoder") is None and recipe.get("threshold", THRESHOLD) == THRESHOLD
    table = stored.consistently(from_stored) if usual else None
    return with_lexicon(stored, from_found, **recipe) if table is None else table


def _train(
    embedding: Embedding, labeled: LabeledCorpus, uses: list[tuple[NDArray[np.int64], NDArray[np.int32]]]
) -> Vectors:
    if not any(len(positions) for positions, _ in uses):
        return {}
    found = train_meanings(embedding, labeled, *map(np.concatenate, zip(*uses, strict=True)))
    keys = zip(found.table["word"], found.table["meaning"].tolist(), strict=True)
    # Neo4j's cosine throws on a zero vector.
    return {key: vector for key, vector in zip(keys, found.vectors, strict=True) if vector.any()}


def _stored_embedding(embedding: Embedding, reader: MeaningReader, words: list[str]) -> MeaningEmbedding:
    slot = reader.record["slot"]
    nodes = [node for node in reader.nodes(words, ["name", "count", slot]) if node[slot] and node["count"]]
    table = pd.DataFrame(nodes, columns=["word", "number", "name", "count", "identities"])
    vectors = np.array([node[slot] for node in nodes], np.float32).reshape(-1, embedding.vector_size)
    return MeaningEmbedding(embedding, table.rename(columns={"number": "meaning"}), vectors)
