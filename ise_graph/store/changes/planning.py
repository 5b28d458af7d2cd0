"""Working out a change: what is stored now, edits and all, plus the difference that the documents make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ise_graph.store.changes.crossing import Crossing, find_crossing
from ise_graph.store.changes.difference import Difference, count_difference
from ise_graph.store.changes.plan import KEPT_AT_ZERO, Edges, Nodes, Plan
from ise_graph.store.edges import find_edges
from ise_graph.store.model import ABSENT, TARGETS, Ids, Key, Mask, Node, as_count, as_names
from ise_graph.store.stored import StoredCorpus, ids_of

_Light = tuple[Ids | int, Ids | int]  # what pairs weigh without a relationship, before a change and after

_OPTIONAL = ("label", "labels", "ise_metadata")  # our properties that a document may lack


@dataclass(frozen=True)
class _Fate:
    """The nodes of one kind: their ids now, whether each exists afterwards, and what is set on them."""

    keys: list[Key]
    ids: Ids
    stays: Mask
    properties: dict[int, Node]

    @property
    def born(self) -> Mask:
        return self.stays & (self.ids == ABSENT)

    @property
    def doomed(self) -> Mask:
        return ~self.stays & (self.ids != ABSENT)

    @property
    def growth(self) -> Ids:
        return self.born.astype(np.int64) - self.doomed

    def nodes(self) -> Nodes:
        properties = [(row, values) for row, values in self.properties.items() if self.stays[row]]
        return Nodes(self.keys, properties, np.flatnonzero(self.doomed).tolist())


def plan_change(stored: StoredCorpus, old: Sequence[Node], new: Sequence[Node], detach: bool) -> Plan:
    """``old`` are the stored documents that go or are replaced, and ``new`` those that come."""
    record, crossing = stored.record, find_crossing(stored, old, new)
    difference = count_difference(stored, old, new, crossing)
    found = stored.look_up("words", difference.keys["words"], ["senses"])
    words = _words(difference.keys["words"], found, crossing)
    senses = _senses(stored, difference, words)
    gains = np.bincount(difference.sense_words, senses.growth, len(found)).astype(np.int64)
    for row in np.flatnonzero((gains != 0) | words.born).tolist():
        total = as_count(found[row].get("senses")) + int(gains[row])
        words.properties.setdefault(row, {})["senses"] = max(total, 0)
    fates = {
        "senses": senses,
        "words": words,
        "identities": _identities(stored, record.settings.kind, difference, senses),
        "documents": _documents(stored, difference.keys["documents"], old, new),
    }

    rows = np.arange(len(senses.keys))
    joined = senses.born | words.born[difference.sense_words]
    differences = {
        "SENSE_OF": Edges(rows, difference.sense_words, np.ones(len(rows))).where(joined),
        "HAS_IDENTITY": Edges(rows, difference.sense_identities, difference.tokens).where(
            difference.tokens != 0
        ),
        "OCCURS_IN": difference.mentions,
        "CO_OCCURS": difference.contexts,
    }
    edges, created = {}, {}
    for type, each in differences.items():
        light = _light(record.compact, difference) if type == "CO_OCCURS" else (0, 0)
        edges[type], created[type] = _edges(stored, type, each, senses, fates[TARGETS[type]], light)

    growth = {kind: fate.growth.sum() for kind, fate in fates.items()}
    growth |= {"tokens": difference.tokens.sum(), "edges": created["CO_OCCURS"]}
    sizes = {key: max(as_count(record.sizes[key]) + int(gain), 0) for key, gain in growth.items()}
    nodes = {kind: fate.nodes() for kind, fate in fates.items()}
    replaced = sorted({node["id"] for node in old} & {node["id"] for node in new})
    return Plan({**nodes, "rare_words": crossing.rare_words}, edges, sizes, detach, replaced)


def _words(keys: list[Key], found: list[Node], crossing: Crossing) -> _Fate:
    stays = [
        word in crossing.counts or (bool(node) and word not in crossing.rare_after)
        for [word], node in zip(keys, found, strict=True)
    ]
    counts = {
        row: {"count": crossing.counts[word]} for row, [word] in enumerate(keys) if word in crossing.counts
    }
    return _Fate(keys, ids_of(found), np.array(stays, bool), counts)


def _senses(stored: StoredCorpus, difference: Difference, words: _Fate) -> _Fate:
    keys = difference.keys["senses"]
    fate = _counted(stored, "senses", keys, difference.tokens, "OCCURS_IN", difference.documents)
    rows = difference.sense_words
    fate.stays[words.doomed[rows] | (fate.born & ~words.stays[rows])] = False
    return fate


def _identities(stored: StoredCorpus, kind: str, difference: Difference, senses: _Fate) -> _Fate:
    keys, rows = difference.keys["identities"], difference.sense_identities
    counted = np.where(senses.stays | senses.doomed, difference.tokens, 0)
    tokens, gained = (
        np.bincount(rows, each, len(keys)).astype(np.int64) for each in (counted, senses.growth)
    )
    fate = _counted(stored, "identities", keys, tokens, "HAS_IDENTITY", gained)
    for row in np.flatnonzero(fate.born).tolist():
        fate.properties[row]["kind"] = kind
    return fate


def _counted(stored: StoredCorpus, kind: str, keys: list[Key], tokens: Ids, type: str, gained: Ids) -> _Fate:
    """Nodes that gain ``tokens``, and ``gained`` relationships of the type that holds them in the graph.

    One goes when it has neither left, so a count that was edited down does not cost a node that is in use.
    """
    found = stored.look_up(kind, keys, ["count"])
    ids = ids_of(found)
    counts = np.array([as_count(node.get("count")) for node in found], np.int64) + tokens
    stays = np.where(ids == ABSENT, tokens > 0, (counts > 0) | (tokens >= 0))
    spent = ~stays & (ids != ABSENT)
    degrees = [row["degree"] for row in stored.read_rows("changes/degrees", {"ids": ids[spent]}, type=type)]
    stays[spent] = np.array(degrees, np.int64) + gained[spent] > 0
    properties = {row: {"count": max(int(counts[row]), 1)} for row in np.flatnonzero(tokens).tolist()}
    return _Fate(keys, ids, stays, properties)


def _documents(stored: StoredCorpus, keys: list[Key], old: Sequence[Node], new: Sequence[Node]) -> _Fate:
    before, after = ({node["id"]: node for node in nodes} for nodes in (old, new))
    # What the old self brought goes with it. Other properties are the user's.
    properties = {
        row: dict.fromkeys([*_OPTIONAL, *as_names(before.get(id, {}).get("ise_metadata"))]) | after[id]
        for row, [id] in enumerate(keys)
        if id in after
    }
    stays = np.array([id in after or id not in before for [id] in keys], bool)
    return _Fate(keys, ids_of(stored.look_up("documents", keys)), stays, properties)


def _light(heavy: int, difference: Difference) -> _Light:
    before, after = difference.counted, difference.counted + difference.contexts.weights
    return before * (before < heavy), after * (after < heavy)


def _edges(
    stored: StoredCorpus, type: str, gains: Edges, senses: _Fate, targets: _Fate, light: _Light
) -> tuple[Edges, int]:
    """The final weights of the relationships, and how many more edges there are afterwards."""
    sources, ends = senses.ids[gains.sources], targets.ids[gains.targets]
    found = find_edges(stored, type, sources, ends)
    existed = np.bincount(found["pair"], minlength=len(gains.weights)) > 0
    unstored = np.where(~existed & (sources != ABSENT) & (ends != ABSENT), light[0], 0)
    before = np.bincount(found["pair"], found["weight"], len(existed)) + unstored
    stays = senses.stays[gains.sources] & targets.stays[gains.targets]
    after = np.where(stays, np.maximum(before + gains.weights, 0), 0)
    needed = after != np.where(stays, light[1], 0)
    weights = np.where(needed, np.where(after == 0, KEPT_AT_ZERO, after), 0)
    # A weight that was edited to something other than a number is left as it is.
    final = gains._replace(weights=weights).where((needed | existed) & ~np.isnan(after))
    return final, int((needed | (after > 0)).sum() - (existed | (unstored > 0)).sum())
