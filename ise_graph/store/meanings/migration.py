"""Meanings of graph format 2, which had only nodes and USED_IN, as those of today.

Numbers, names, merges and each mention's meaning carry over. The classifiers do not, as their encoder is
gone: such a word has no centers until new text needs them, and `following.recentered` makes them.
"""

import io
import json
from dataclasses import replace
from itertools import groupby
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import rows_at
from ise_graph.meaning.encoders.choosing import Encoder, choose_encoder
from ise_graph.meaning.encoders.fetching import is_folder
from ise_graph.meaning.meanings import Inventory, Meanings, Recipe
from ise_graph.runtime.errors import StateError
from ise_graph.store.model import Mask
from ise_graph.store.stored import StoredCorpus

_KEYS = "name", "contexts", "count", "ise_found_name", "ise_recipe", "ise_inventory"
_DEFAULTS = {
    "distilbert/distilbert-base-uncased": "english",
    "distilbert/distilbert-base-multilingual-cased": "multilingual",
}


def from_format_2(stored: StoredCorpus, corpus: Corpus) -> tuple[Meanings, Mask]:
    """The meanings, and the documents with a mention that has none, as after a change that was cut short."""
    words, meanings = list(stored.meaning_words()), Meanings.none(corpus)
    rows = {document.id: row for row, document in enumerate(corpus.documents)}
    try:
        nodes = groupby(stored.meaning_nodes(words, _KEYS), lambda node: node["word"])
        meanings = replace(meanings, words={word: _inventory(list(own)) for word, own in nodes})
        for use in stored.read_rows("meanings/uses", {"words": words}, size=200, keys=["ise_places"]):
            for id, [places] in zip(use["documents"], use["lists"], strict=True):
                first, end = corpus.offsets[rows[id] : rows[id] + 2]
                inside = (at for at in first + np.array(places) if at < end)
                own = [at for at in inside if corpus.words[corpus.tokens[at]] == use["word"]]
                meanings.numbers[own] = use["number"]
    except (LookupError, TypeError, ValueError, EOFError, BadZipFile) as error:
        raise StateError(
            f"The stored meanings of {stored.name!r} were damaged by an edit ({error!r}). Undo the "
            "edit, or forget them with `ise meanings NAME --all --forget`."
        ) from error
    lacking = np.flatnonzero(meanings.tokens_of(words) & (meanings.numbers == 0))
    fresh = np.zeros(len(corpus), bool)
    fresh[rows_at(corpus, lacking)] = True
    return meanings, fresh


def _inventory(nodes: list[dict[str, Any]]) -> Inventory:
    recipe, numbers = json.loads(nodes[0]["ise_recipe"]), np.array([n["number"] for n in nodes], np.uint16)
    rows = np.load(io.BytesIO(nodes[0]["ise_inventory"]))["arr_0"]  # each class's meaning, after any merges
    return Inventory(
        Recipe(_encoder(recipe["encoder"]), recipe["threshold"], recipe["seed"]),
        numbers,
        np.zeros((len(nodes), 0), np.float16),
        names={node["number"]: str(node["name"] or node["number"]) for node in nodes},
        contexts={node["number"]: list(node["contexts"] or ()) for node in nodes},
        last=max(len(rows), int(numbers.max())),
        evidence=sum(node["count"] or 0 for node in nodes),
        named=frozenset(node["number"] for node in nodes if node["name"] != node["ise_found_name"]),
        merged=frozenset(np.flatnonzero(np.bincount(rows) > 1).tolist()),
        pinned=True,  # each had its USED_IN
    )


def _encoder(old: dict[str, Any]) -> Encoder:
    if old["name"] in _DEFAULTS:
        return choose_encoder(None, _DEFAULTS[old["name"]])
    # A folder's digest was of fewer files. An empty one accepts the model that is there now.
    return Encoder(
        old["name"], "" if is_folder(old["name"]) else old["revision"], old["layer"], old["runtime"]
    )
