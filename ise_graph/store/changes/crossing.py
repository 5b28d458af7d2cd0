"""Words that cross ``min_count``, and the documents that this reaches.

Rare words are taken out before windows are counted. So a word that crosses the line shifts the windows
of every document that has it, though that document has not changed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ise_graph.store.changes.finding import Finder, Node, as_count, as_names
from ise_graph.store.changes.plan import Nodes
from ise_graph.store.records import CorpusRecord


@dataclass(frozen=True)
class Crossing:
    """``bystanders`` are the unchanged documents to recount. ``counts`` are of Word nodes, afterwards."""

    bystanders: list[Node]
    rare_before: set[str]
    rare_after: set[str]
    counts: dict[str, int]
    rare_words: Nodes


def find_crossing(finder: Finder, record: CorpusRecord, old: Sequence[Node], new: Sequence[Node]) -> Crossing:
    """``old`` are the stored documents that go or are replaced, and ``new`` those that come."""
    settings = record.settings
    floor, gain = settings.min_count, _tokens(new)
    gain.subtract(_tokens(old))
    kept = finder.named("words", gain, ["count"])
    rare = finder.named("rare_words", gain.keys() - kept.keys(), ["count", "documents"])
    totals = {
        word: as_count((kept.get(word) or rare.get(word, {})).get("count")) + gain[word] for word in gain
    }
    rising = [word for word in rare if totals[word] >= floor]
    falling = [word for word in kept if gain[word] < 0 and totals[word] < floor]

    # An edge that was left out as light has no stored weight to add to, so everything is recounted.
    reached = None
    if settings.min_edge_weight == 1 and not record["compact"]:
        reached = finder.documents_of(falling).union(*(as_names(rare[word]["documents"]) for word in rising))
    changed = {node["id"] for node in (*old, *new)}
    bystanders = [
        node for node in finder.documents(reached and reached - changed) if node["id"] not in changed
    ]
    # All documents of a crossing word are at hand, and they overrule a count that was edited.
    at_hand = _tokens([*new, *bystanders])
    totals.update({word: at_hand[word] for word in (*rising, *falling)})

    # A stored token without a node is of a word that the user deleted. It still takes its place in windows.
    stored = _tokens([*old, *bystanders]).keys()
    unseen = gain.keys() - kept.keys() - stored
    rare_before = {*rare, *unseen, *finder.named("rare_words", stored - gain.keys())}
    below = {word for word in (*rare, *unseen, *falling) if totals[word] < floor}
    counts = {
        word: total
        for word, total in totals.items()
        if word not in below and (gain[word] if word in kept else total >= floor)
    }
    holders = _holders([*new, *bystanders], below)
    for word in below & rare.keys():
        holders[word] |= set(as_names(rare[word]["documents"])) - changed
    rare_words = _rare_words(sorted(below | rare.keys()), rare, totals, holders)
    return Crossing(bystanders, rare_before, (rare_before - gain.keys()) | below, counts, rare_words)


def _rare_words(
    words: list[str], stored: dict[str, Node], totals: dict[str, int], holders: dict[str, set[str]]
) -> Nodes:
    nodes = Nodes([[word] for word in words])
    for row, word in enumerate(words):
        if holders.get(word):
            nodes.properties.append(
                (row, {"count": max(totals[word], 1), "documents": sorted(holders[word])})
            )
        elif word in stored:
            nodes.doomed.append(row)
    return nodes


def _tokens(documents: Iterable[Node]) -> Counter[str]:
    return Counter(word for node in documents for word in as_names(node.get("ise_tokens")))


def _holders(documents: Iterable[Node], words: set[str]) -> defaultdict[str, set[str]]:
    holders = defaultdict(set)
    for node in documents:
        for word in words.intersection(as_names(node.get("ise_tokens"))):
            holders[word].add(node["id"])
    return holders
