"""Words that cross ``min_count``, and the documents that this reaches.

Rare words are taken out before windows are counted. So a word that crosses the line shifts the windows
of every document that has it, though that document has not changed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ise_graph.store.changes.plan import Nodes
from ise_graph.store.model import Node, as_count, as_names
from ise_graph.store.stored import StoredCorpus


@dataclass(frozen=True)
class Crossing:
    """``bystanders`` are the unchanged documents to recount. ``counts`` are of Word nodes, afterwards."""

    bystanders: list[Node]
    rare_before: set[str]
    rare_after: set[str]
    counts: dict[str, int]
    rare_words: Nodes


def find_crossing(stored: StoredCorpus, old: Sequence[Node], new: Sequence[Node]) -> Crossing:
    """``old`` are the stored documents that go or are replaced, and ``new`` those that come."""
    settings = stored.record.settings
    floor, gain = settings.min_count, _tokens(new)
    gain.subtract(_tokens(old))
    kept = stored.named("words", gain, ["count"])
    rare = stored.named("rare_words", gain.keys() - kept.keys(), ["count", "documents"])
    totals = {
        word: as_count((kept.get(word) or rare.get(word, {})).get("count")) + gain[word] for word in gain
    }
    rising = [word for word in rare if totals[word] >= floor]
    falling = [word for word in kept if gain[word] < 0 and totals[word] < floor]

    # An edge that was left out as light has no stored weight to add to, so everything is recounted.
    reached = None
    if settings.min_edge_weight == 1 and not stored.record.compact:
        rows = stored.read_rows("changes/documents_of_words", {"words": falling})
        reached = {id for row in rows for id in row["ids"] if isinstance(id, str)}
        reached.update(*(as_names(rare[word]["documents"]) for word in rising))
    changed = {node["id"] for node in (*old, *new)}
    bystanders = [
        node for node in stored.documents(reached and reached - changed) if node["id"] not in changed
    ]
    # All documents of a crossing word are at hand, and they overrule a count that was edited.
    at_hand = _tokens([*new, *bystanders])
    totals.update({word: at_hand[word] for word in (*rising, *falling)})

    # A stored token without a node is of a word that the user deleted. It still takes its place in windows.
    known = _tokens([*old, *bystanders]).keys()
    unseen = gain.keys() - kept.keys() - known
    rare_before = {*rare, *unseen, *stored.named("rare_words", known - gain.keys())}
    below = {word for word in (*rare, *unseen, *falling) if totals[word] < floor}
    counts = {
        word: total
        for word, total in totals.items()
        if word not in below and (gain[word] if word in kept else total >= floor)
    }
    holders = defaultdict(
        set, {w: set(as_names(rare[w]["documents"])) - changed for w in below & rare.keys()}
    )
    for node in (*new, *bystanders):
        for word in below.intersection(as_names(node.get("ise_tokens"))):
            holders[word].add(node["id"])
    rare_words = Nodes([[word] for word in sorted(below | rare.keys())])
    for row, [word] in enumerate(rare_words.keys):
        if holders[word]:
            rare_words.properties.append(
                (row, {"count": max(totals[word], 1), "documents": sorted(holders[word])})
            )
        elif word in rare:
            rare_words.doomed.append(row)
    return Crossing(bystanders, rare_before, (rare_before - gain.keys()) | below, counts, rare_words)


def _tokens(documents: Iterable[Node]) -> Counter[str]:
    return Counter(word for node in documents for word in as_names(node.get("ise_tokens")))
