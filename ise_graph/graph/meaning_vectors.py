"""The vectors of meanings, which belong to the published run as those of the senses do."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ise_graph.corpus.mentions import mentions_of_token
from ise_graph.graph.meaning_upkeep import vectors_of
from ise_graph.graph.meanings import none_stored, reader_of, study
from ise_graph.meaning.meanings import meaning_number
from ise_graph.options.questions import Nearest
from ise_graph.runtime import progress
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.training import train_meanings
from ise_graph.store.batches import slices
from ise_graph.store.meanings.reading import MeaningReader, State
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer


def fill_idle_slot(stored: StoredCorpus, writer: Writer, state: State | None, embedding: Embedding) -> None:
    """Before the pointer moves, train the meanings against the run that is to be published."""
    reader = reader_of(stored)
    nodes, slot = reader.nodes(list(reader.words())), reader.record.idle_slot
    vectors = vectors_of(embedding, state.labeled, state.meanings, state.meanings.words) if state else {}
    with progress.task("Writing the vectors of meanings", total=len(nodes)) as task:
        for part in slices(len(nodes), 1_000):
            own = (vectors.get((node["word"], node["number"])) for node in nodes[part])
            columns = {"ids": [node["node"] for node in nodes[part]]}
            columns["vectors"] = [None if vector is None else vector.tolist() for vector in own]
            writer.write_rows("meanings/vectors", columns, task=task, slot=slot)


def meaning_embedding(stored: StoredCorpus) -> MeaningEmbedding:
    """The stored meanings that have a vector."""

    def read(record: CorpusRecord) -> MeaningEmbedding:
        reader = MeaningReader(stored.connection, record)
        if not (words := list(reader.words())):
            raise none_stored(stored.name)
        return _stored_embedding(stored.embedding(), reader, words)

    return stored.consistently(read)


def most_similar(stored: StoredCorpus, word: str, meaning: int | str, asked: Nearest) -> pd.DataFrame:
    """The senses that are nearest to a meaning. One that is not stored is found and trained first."""
    if not isinstance(word, str):
        raise InputError(f"Give the word as text, not {word!r:.60}.")

    def nearest(known: MeaningEmbedding, names: Mapping[int, str]) -> pd.DataFrame:
        number = meaning_number(spelled, names, meaning)
        if number not in known.table["meaning"].tolist():
            raise NotFoundError(
                f"Meaning {number} of {spelled!r} has no vector, as the published run saw no mention of it. "
                "If its documents are newer than the vectors, run `ise embed`."
            )
        table = known.most_similar(
            spelled, number, topn=asked.topn, within=asked.within, min_count=asked.min_count
        )
        return About(word=spelled, meanings={spelled: {number: names[number]}}).on(table)

    def from_stored(record: CorpusRecord) -> pd.DataFrame | None:
        reader = MeaningReader(stored.connection, record)
        names = {node["number"]: str(node["name"]) for node in reader.nodes([spelled], ["name"])}
        return nearest(_stored_embedding(stored.embedding(), reader, [spelled]), names) if names else None

    stored.record().require_run()
    spelled = stored.record().settings.tokenizer.normalize(word)
    as_stored = asked.threshold is None and asked.encoder is None
    if as_stored and (table := stored.consistently(from_stored)) is not None:
        return table
    own, embedding = study(stored, asked), stored.embedding()
    embedding.vocabulary.word_row(spelled)
    found = own.word(word, mentions_of_token(own.corpus, spelled))
    found = found.select(found.numbers > 0)
    return nearest(
        train_meanings(embedding, own.labeled, found.mentions.positions, found.numbers), found.names
    )


def _stored_embedding(embedding: Embedding, reader: MeaningReader, words: list[str]) -> MeaningEmbedding:
    slot = reader.record["slot"]
    nodes = [node for node in reader.nodes(words, ["name", "count", slot]) if node[slot] and node["count"]]
    table = pd.DataFrame(nodes, columns=["word", "number", "name", "count", "identities"])
    vectors = np.array([node[slot] for node in nodes], np.float32).reshape(-1, embedding.vector_size)
    return MeaningEmbedding(embedding, table.rename(columns={"number": "meaning"}), vectors)
