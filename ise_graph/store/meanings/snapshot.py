"""All of a corpus's meanings as arrays, beside the tokens that they belong to.

A new snapshot is written next to the old one, and one small transaction moves the pointer `meanings_run`.
Documents are known by a hash, so a snapshot can be laid over a corpus that has changed since.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.meaning.meanings import Inventory, Meanings, Recipe, Rule
from ise_graph.store.chunks import MEANINGS, Arrays, as_json, delete_arrays, read_arrays, write_arrays
from ise_graph.store.documents import as_labeled, read_labeled, read_texts
from ise_graph.store.meanings.migration import from_format_2
from ise_graph.store.model import Mask
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer


class State(NamedTuple):
    """A corpus and its meanings. ``fresh`` marks the documents that have not been given theirs."""

    labeled: LabeledCorpus
    meanings: Meanings
    fresh: Mask


def read_state(stored: StoredCorpus, labeled: LabeledCorpus | None = None) -> State:
    """The stored meanings, over the corpus that they are stored with unless ``labeled`` is another."""
    record = stored.record
    header, arrays = _read(stored) if record.meanings_run else ({}, {})
    # If the corpus still has just the snapshot's documents, their tokens, most of a full read, are at hand.
    documents = read_texts(stored) if header and labeled is None and not record.in_flux else []
    if documents and np.array_equal(document_keys(documents), arrays["keys"]):
        tokens = header["tokens"], arrays["tokens"], arrays["offsets"]
        labeled = as_labeled(record, documents, *tokens, header["identities"], arrays["identities"])
    labeled = read_labeled(stored) if labeled is None else labeled
    if not record.meanings:
        return State(labeled, Meanings.none(labeled.corpus), np.zeros(len(labeled), bool))
    meanings, fresh = (
        _over(labeled.corpus, header, arrays) if header else from_format_2(stored, labeled.corpus)
    )
    words = dict(meanings.words)
    for row in stored.read("meanings/renamed"):
        if (own := words.get(row["word"])) and (number := row["number"]) in own.names:
            words[row["word"]] = replace(
                own, names={**own.names, number: row["name"]}, named=own.named | {number}
            )
    return State(labeled, replace(meanings, words=words), fresh)


def read_recipes(stored: StoredCorpus) -> list[Recipe]:
    return _read(stored)[0]["recipes"]


def write_snapshot(writer: Writer, state: State) -> None:
    """Make these the corpus's meanings. Its nodes still have to show them."""
    number = MEANINGS[writer.record.meanings_run != MEANINGS[1]]
    delete_arrays(writer, MEANINGS, keep=[writer.record.meanings_run])
    write_arrays(writer, number, "the meanings", _packed(state.labeled, state.meanings))
    writer.update(meanings=True, meanings_run=number, meanings_shown=None, meanings_pending=None)
    delete_arrays(writer, MEANINGS, keep=[number])


def document_keys(documents: Sequence[Document]) -> NDArray[np.uint64]:
    texts = (f"{document.id}\0{document.text}".encode(errors="replace") for document in documents)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in texts), np.uint64)


def _read(stored: StoredCorpus) -> tuple[dict[str, Any], Arrays]:
    way_out = "Forget them with `ise meanings NAME --all --forget`, and store them again."
    with read_arrays(stored, stored.record.meanings_run, "snapshot of the meanings", way_out) as arrays:
        header = json.loads(arrays["header"].tobytes())
        header["recipes"] = [Recipe(Encoder(**encoder), *rest) for encoder, *rest in header["recipes"]]
        return header, dict(arrays)


def _over(corpus: Corpus, header: dict[str, Any], arrays: Arrays) -> tuple[Meanings, Mask]:
    """The meanings of the corpus's tokens, and the documents that the snapshot does not know."""
    offsets, known = arrays["offsets"], {key: row for row, key in enumerate(arrays["keys"].tolist())}
    rows = np.array([known.get(key, -1) for key in document_keys(corpus.documents).tolist()], np.int64)
    fresh = (rows < 0) | (np.append(np.diff(offsets), -1)[rows] != corpus.lengths)
    meanings, kept = Meanings.none(corpus), np.flatnonzero(np.repeat(~fresh, corpus.lengths))
    before = kept + np.repeat((offsets[rows] - corpus.offsets[:-1])[~fresh], corpus.lengths[~fresh])
    meanings.numbers[kept] = arrays["numbers"][before]
    meanings.confidence[kept] = arrays["confidence"][before]
    recipes, rule, words = header["recipes"], header["rule"], {}
    for (word, own), (low, high) in zip(header["words"].items(), pairwise(arrays["bounds"]), strict=True):
        recipe, numbers, width, meanings_of, last, evidence, unsure, named, merged, pinned = own
        words[word] = Inventory(
            recipes[recipe],
            np.array(numbers, np.uint16),
            arrays["centers"][low:high].reshape(len(numbers), width),
            {number: name for number, name, _ in meanings_of},
            {number: contexts for number, _, contexts in meanings_of},
            *(last, evidence, unsure, frozenset(named), frozenset(merged), pinned),
        )
    return replace(meanings, words=words, rule=rule and Rule(recipes[rule[0]], rule[1])), fresh


def _packed(labeled: LabeledCorpus, meanings: Meanings) -> Arrays:
    corpus, inventories, rule = labeled.corpus, meanings.words.values(), meanings.rule
    recipes = list(dict.fromkeys([own.recipe for own in inventories] + ([rule.recipe] if rule else [])))
    header = {
        "tokens": list(corpus.words),
        "identities": list(labeled.identities),
        "recipes": [[asdict(encoder), *rest] for encoder, *rest in recipes],
        "rule": rule and [recipes.index(rule.recipe), rule.min_count],
        "words": {
            word: [
                *(recipes.index(own.recipe), own.numbers.tolist(), own.centers.shape[1]),
                [[number, name, own.contexts[number]] for number, name in own.names.items()],
                *(own.last, own.evidence, own.unsure, sorted(own.named), sorted(own.merged), own.pinned),
            ]
            for word, own in meanings.words.items()
        },
    }
    beside: Arrays = {
        "tokens": corpus.tokens,
        "identities": labeled.token_identities,
        "numbers": meanings.numbers,
    }
    return {
        "header": as_json(header),
        "keys": document_keys(corpus.documents),
        "offsets": corpus.offsets,
        "confidence": meanings.confidence,
        "centers": np.concatenate([np.empty(0, np.float16), *(own.centers.ravel() for own in inventories)]),
        "bounds": np.cumsum([0, *(own.centers.size for own in inventories)]),
        **{name: own.astype(np.min_scalar_type(own.max(initial=0))) for name, own in beside.items()},
    }
