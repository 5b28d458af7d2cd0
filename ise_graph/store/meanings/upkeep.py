"""Publishing a corpus's meanings, and keeping them in step with its documents and its runs."""

from collections.abc import Collection, Iterable

import numpy as np

from ise_graph.meaning.encoders.choosing import successor
from ise_graph.meaning.following import follow
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.store.documents import read_labeled
from ise_graph.store.meanings.showing import Vectors, show
from ise_graph.store.meanings.snapshot import State, read_recipes, read_state, write_snapshot
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.vectors import published
from ise_graph.store.writer import Writer


def publish(writer: Writer, before: State, after: Meanings | None = None, anew: Collection[str] = ()) -> None:
    """Make ``after`` the stored meanings, as a run is published, and then have the nodes show them.

    By default they are those of ``before``, once its fresh documents have theirs.
    """
    record, old = writer.record, before.meanings
    after = after or follow(old, before.fresh)
    corpus, state = after.corpus, before._replace(meanings=after)
    moved = (old.numbers != after.numbers) | (old.confidence != after.confidence)
    moved &= np.repeat(~before.fresh, corpus.lengths)
    kept = after.words.keys() & old.words.keys() - {*anew}
    same = {word for word in kept if after.words[word].names.keys() == old.words[word].names.keys()}
    steady = same - {corpus.words[token] for token in np.unique(corpus.tokens[moved]).tolist()}
    lacking = after.words.keys() - (same & writer.meaning_words().keys())
    vectors = _vectors_of(published(writer), state, lacking) if lacking and record.run else {}
    write_snapshot(writer, state)
    show(writer, state, vectors, steady if record.meanings_shown else (), anew)


def prepare_for_change(writer: Writer, adds: bool) -> None:
    """Without the encoder, or with meanings that are damaged, a change of documents must not begin."""
    # The uses of format 2, which has no snapshot, would not outlive the change.
    if writer.record.meanings_behind or not writer.record.meanings_run:
        publish(writer, read_state(writer))
    for recipe in read_recipes(writer) if adds else ():
        if recipe.encoder.runtime != "corpus":
            successor(recipe.encoder).encode(["."])


def catch_up(writer: Writer) -> None:
    if writer.record.meanings_behind:
        publish(writer, read_state(writer))


def settled(writer: Writer) -> State:
    """The meanings, once they have caught up with a change that was cut short, or an edit of a text."""
    state = read_state(writer)
    if writer.record.meanings_behind or state.fresh.any():
        publish(writer, state)
        return read_state(writer)
    return state


def settled_if_sound(writer: Writer) -> State | None:
    """For a run, which damaged meanings must not keep from being published."""
    try:
        return read_state(writer, writer.written.labeled) if writer.written else settled(writer)
    except StateError as error:
        progress.log.warning(f"The meanings get no vectors, and no changes are looked for. {error}")
        return None


def carry_over(old: StoredCorpus, replacement: Writer) -> None:
    """Give a corpus the meanings of the one that it replaces. They are blind to identities, so they hold."""
    if old.record.meanings:
        publish(replacement, read_state(old, read_labeled(replacement)))


def fill_idle_slot(writer: Writer, state: State | None, embedding: Embedding) -> None:
    """Before the pointer moves, train the meanings against the run that is to be published."""
    nodes, slot = writer.meaning_nodes(), writer.record.idle_slot
    vectors = _vectors_of(embedding, state, state.meanings.words) if state and nodes else {}
    own = (vectors.get((node["word"], node["number"])) for node in nodes)
    lists = [None if each is None else each.tolist() for each in own]
    columns = {"ids": [node["node"] for node in nodes], "vectors": lists}
    with progress.task("Writing the vectors of meanings", total=len(nodes)) as task:
        writer.write_rows("meanings/vectors", columns, size=1_000, task=task, slot=slot)


def _vectors_of(embedding: Embedding, state: State, words: Iterable[str]) -> Vectors:
    from ise_graph.sense.training import train_meanings

    labeled, meanings, _ = state
    positions = np.flatnonzero(meanings.tokens_of(words) & (meanings.numbers > 0))
    if not len(positions):
        return {}
    with progress.task("Giving meanings vectors"), progress.silenced():
        found = train_meanings(embedding, labeled, positions, meanings.numbers[positions])
    keys = zip(found.table["word"], found.table["meaning"].tolist(), strict=True)
    # Neo4j's cosine throws on a zero vector.
    return {key: vector for key, vector in zip(keys, found.vectors, strict=True) if vector.any()}
