"""Publishing a corpus's meanings, and keeping them in step with its documents."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.graph.meanings import reader_of
from ise_graph.meaning.encoders.choosing import successor
from ise_graph.meaning.following import follow
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime import progress
from ise_graph.runtime.errors import ExistsError, InputError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.store.meanings.reading import State
from ise_graph.store.meanings.showing import Vectors, show
from ise_graph.store.meanings.snapshot import Snapshot, write_snapshot
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer


@contextmanager
def keeping_step(stored: StoredCorpus, writer: Writer, removes: bool, adds: bool) -> Iterator[None]:
    """Around a change of documents."""
    if stored.record()["meanings"] and (removes or adds):
        if not stored.record()["meanings_run"]:  # the uses of format 2 would not outlive the change
            publish(stored, writer, state := reader_of(stored).state(), follow(state.meanings, state.fresh))
        settle(stored, writer)
        # Without the encoder, or with meanings that are damaged, the change must not begin.
        for recipe in Snapshot.read(stored.connection, stored.record()).recipes if adds else ():
            if recipe.encoder.runtime != "corpus":
                successor(recipe.encoder).encode(["."])
        writer.update(meanings_pending=True)
    try:
        yield
    except (ExistsError, InputError):  # the change was refused
        if stored.record()["state"] == "ready" and stored.record()["meanings_pending"]:
            writer.update(meanings_pending=None)
        raise
    settle(stored, writer)


def settle(stored: StoredCorpus, writer: Writer) -> None:
    """Finish what a change of documents, or a cut, left to do. It can be repeated."""
    record = stored.record()
    if record["meanings_pending"] or (record["meanings_run"] and not record["meanings_shown"]):
        state = reader_of(stored).state()
        publish(stored, writer, state, follow(state.meanings, state.fresh))


def settled(stored: StoredCorpus, writer: Writer) -> State:
    settle(stored, writer)
    state = reader_of(stored).state()
    if state.fresh.any():  # a text was edited in Cypher
        publish(stored, writer, state, follow(state.meanings, state.fresh))
        return reader_of(stored).state()
    return state


def carry_over(stored: StoredCorpus, replacement: Writer) -> None:
    """Give a refitted corpus the meanings of the old one. They are blind to identities, so they hold."""
    if (reader := reader_of(stored)).any:
        new = StoredCorpus.held_by(replacement)
        state = reader.state(new.labeled())
        publish(new, replacement, state, follow(state.meanings, state.fresh))


def publish(
    stored: StoredCorpus, writer: Writer, before: State, after: Meanings, anew: Collection[str] = ()
) -> None:
    """Make ``after`` the stored meanings, and then have the nodes show them."""
    record, old, corpus = stored.record(), before.meanings, after.corpus
    moved = (old.numbers != after.numbers) | (old.confidence != after.confidence)
    moved &= np.repeat(~before.fresh, corpus.lengths)
    same = {
        w
        for w, own in after.words.items()
        if w in old.words and own.names.keys() == old.words[w].names.keys()
    }
    same -= {*anew}
    steady = same - {corpus.words[token] for token in np.unique(corpus.tokens[moved]).tolist()}
    lacking, vectors = after.words.keys() - (same & reader_of(stored).words().keys()), Vectors()
    if lacking and record["run"] is not None:
        vectors = vectors_of(stored.embedding(), before.labeled, after, lacking)
    write_snapshot(writer, before.labeled, after)
    show(writer, before._replace(meanings=after), vectors, steady if record["meanings_shown"] else (), anew)


def vectors_of(
    embedding: Embedding, labeled: LabeledCorpus, meanings: Meanings, words: Iterable[str]
) -> Vectors:
    from ise_graph.sense.training import train_meanings

    positions = np.flatnonzero(meanings.tokens_of(words) & (meanings.numbers > 0))
    if not len(positions):
        return {}
    with progress.task("Giving meanings vectors"), progress.silenced():
        found = train_meanings(embedding, labeled, positions, meanings.numbers[positions])
    keys = zip(found.table["word"], found.table["meaning"].tolist(), strict=True)
    # Neo4j's cosine throws on a zero vector.
    return {key: vector for key, vector in zip(keys, found.vectors, strict=True) if vector.any()}
