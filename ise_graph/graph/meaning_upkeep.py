"""Keeping stored meanings in step with the documents: new mentions join them, and their numbers stay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ise_graph.graph.meanings import reader_of
from ise_graph.induction import Encoder, Inventory, assign_many, open_encoder
from ise_graph.induction.lexicon import Recipe
from ise_graph.runtime import progress
from ise_graph.runtime.errors import ExistsError, InputError
from ise_graph.store.changes.finding import Node, as_names
from ise_graph.store.documents import to_labeled
from ise_graph.store.meanings import writing
from ise_graph.store.meanings.pending import (
    Pending,
    clear_pending,
    read_pending,
    renew_examples,
    write_pending,
)
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, mentions_of_token

Models = Mapping[str, tuple[Recipe, Inventory]]


@contextmanager
def keeping_step(
    stored: StoredCorpus, writer: Writer, old: Sequence[Node], new: Sequence[Node]
) -> Iterator[None]:
    """Around a change that takes the documents ``old`` out and puts ``new`` in."""
    settle(stored, writer)
    reader = reader_of(stored)
    if not (reader.any and (old or new)):
        yield
        return
    pending = Pending.of(old, new, reader.words())
    # Without the encoder, or with meanings that are damaged, the change must not begin.
    used = {word for node in new for word in as_names(node["ise_tokens"])}
    _encoders(reader.models([word for word in pending.words if word in used]))
    write_pending(writer, pending)
    try:
        yield
    except (ExistsError, InputError):  # the change was refused
        if stored.record()["state"] == "ready":
            clear_pending(writer)
        raise
    settle(stored, writer)


def settle(stored: StoredCorpus, writer: Writer) -> None:
    """Bring the meanings in step after a change of documents, unless they are. It can be repeated."""
    reader = reader_of(stored)
    if not reader.record["meanings_pending"]:
        return
    pending = read_pending(writer)
    present = stored.finder().documents(pending.documents)
    fresh = [node for node in present if pending.is_new(node)]
    corpus = to_labeled(reader.record, fresh).corpus
    assigned = assign_stored(corpus, reader.models(sorted(set(pending.words).intersection(corpus.words))))
    unchanged = {node["id"] for node in present if not pending.is_new(node)}
    with progress.task("Counting meanings", total=len(pending.words)) as task:
        writer.write_rows("meanings/withdraw", {"ids": [node["id"] for node in fresh]}, size=200)
        writing.write_uses(writer, assigned)
        writer.write_rows(
            "meanings/recount", {"words": pending.words}, size=writing.WORDS_PER_BATCH, task=task
        )
        gone = [id for id in pending.documents if id not in unchanged]
        renew_examples(writer, pending.words, gone, corpus.tokenizer.language)
    clear_pending(writer)


def carry_over(stored: StoredCorpus, replacement: Writer) -> None:
    """Give a refitted corpus the meanings of the old one. They are blind to identities, so they hold."""
    reader = reader_of(stored)
    if words := list(reader.words()):
        with stored.writer() as writer:
            documents = read_pending(writer).documents if reader.record["meanings_pending"] else {}
        write_pending(replacement, Pending(documents, words))
        with progress.task("Keeping the meanings", total=len(words)) as task:
            size = writing.WORDS_PER_BATCH
            replacement.write_rows(
                "meanings/carry", {"words": words}, size=size, task=task, source=stored.name
            )


def assign_stored(corpus: Corpus, models: Models) -> list[tuple[Mentions, NDArray[np.int32]]]:
    """The mentions of these words in new documents, each with the number of its meaning."""
    encoders, assigned = _encoders(models), []
    waiting: defaultdict[Encoder, list[tuple[Inventory, Mentions]]] = defaultdict(list)
    for word, (recipe, inventory) in models.items():
        mentions = mentions_of_token(corpus, word)
        if not inventory.is_single:
            waiting[encoders[recipe.encoder]].append((inventory, mentions))
        else:
            assigned.append((mentions, np.full(len(mentions), inventory.numbers[0], np.int32)))
    total = sum(len(mentions) for pairs in waiting.values() for _, mentions in pairs)
    with progress.task("Assigning meanings", total=total) as task:
        for encoder, pairs in waiting.items():
            for (_, mentions), numbers in zip(pairs, assign_many(pairs, encoder), strict=True):
                assigned.append((mentions, numbers))
                task.advance(len(numbers))
    return assigned


def _encoders(models: Models) -> dict[Encoder, Encoder]:
    """Opens those that are needed, which a word of one meaning does not."""
    needed = {recipe.encoder for recipe, inventory in models.values() if not inventory.is_single}
    return {encoder: open_encoder(encoder.record) for encoder in needed}
