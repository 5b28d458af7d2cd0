"""What the user added and removed by hand, which a sync must not undo.

Each is an IseOverride node with a key. Keys hold hashes, so a removed document leaves no word behind.
"""

from collections.abc import Iterable, Mapping

from ise_graph.store.changes.plan import Nodes
from ise_graph.store.model import Node, hashed
from ise_graph.store.stored import StoredCorpus

Marks = Mapping[str, bool]  # by key, whether it is there after a change


class Overrides:
    """``removed`` has the hashes of the id and of the text of each document that was removed."""

    def __init__(self, stored: StoredCorpus) -> None:
        self.keys = set(map(str, stored.nodes("overrides")["key"]))
        self.removed = sorted(tuple(key.split(" ")[1:]) for key in self.keys if key.startswith("removed "))

    def is_added(self, id: str) -> bool:
        return _added(id) in self.keys

    def adding(self, ids: Iterable[str]) -> Marks:
        keys = set(map(_added, ids))
        return dict.fromkeys(keys, True) | {
            f"removed {id} {text}": False for id, text in self.removed if f"added {id}" in keys
        }


def removing(documents: Iterable[Node]) -> Marks:
    keys = {node["id"]: f"removed {hashed(node['id'])} {hashed(node.get('text'))}" for node in documents}
    return {**adopting(keys), **dict.fromkeys(keys.values(), True)}


def adopting(ids: Iterable[str]) -> Marks:
    """For documents that count as their source's from now on."""
    return dict.fromkeys(map(_added, ids), False)


def as_nodes(marks: Marks) -> Nodes:
    present = [(row, dict[str, object]()) for row, there in enumerate(marks.values()) if there]
    gone = [row for row, there in enumerate(marks.values()) if not there]
    return Nodes([[key] for key in marks], present, gone)


def _added(id: str) -> str:
    return f"added {hashed(id)}"
