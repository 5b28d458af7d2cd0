"""A graph of `to_networkx` as a figure: groups, the meanings that they use, and the bridges between those."""

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ise_graph.report.plots.figures import INK, MUTED, RULE, drawing, one_line
from ise_graph.runtime.errors import InputError, require_count

_BRIDGE = "#c8501e"
_STYLES = {"BRIDGE": (_BRIDGE, 1.6), "HAS_IDENTITY": ("#8fb0d0", 1.2)}
_LEAST_SHARE = 0.2  # of a meaning's mentions, for a line to the identity that has them
_NUDGES = 200


def plot_network(graph: nx.Graph, *, topn: int = 30, ax: Axes | None = None) -> Figure:
    """Draw ``topn`` nodes and their identities: the ends of the strongest bridges, then the commonest."""
    if not isinstance(graph, nx.Graph) or not all("kind" in data for _, data in graph.nodes(data=True)):
        raise InputError(
            "plot_network takes what ise.to_networkx or graph.to_networkx returns, or a part of it."
        )
    require_count("topn", topn)
    if not (shown := _chosen(graph, topn)):
        raise InputError("The graph has no nodes to draw. Filter it less.")
    labels = [
        one_line(data.get("name", data["label"]), 40).replace(" (", "\n(")
        for _, data in shown.nodes(data=True)
    ]
    places = dict(zip(shown, _places(shown), strict=True))
    with drawing(ax, (11, 8), labels) as drawn:
        axes = drawn.axes
        for kind in dict.fromkeys(kind for *_, kind in shown.edges(data="type")):
            color, width = _STYLES.get(kind, (RULE, 1))
            lines = [(places[a], places[b]) for a, b, own in shown.edges(data="type") if own == kind]
            axes.add_collection(LineCollection(lines, colors=color, linewidths=width))
        for (node, kind), label in zip(shown.nodes(data="kind"), labels, strict=True):
            ink, paper, size = ("white", INK, 10) if kind == "Identity" else (INK, "white", 8)
            box = {"boxstyle": "round,pad=0.25", "facecolor": paper, "edgecolor": MUTED, "linewidth": 0.4}
            x, y = places[node]
            axes.text(x, y, label, color=ink, size=size, ha="center", va="center", bbox=box)
        axes.set(xlim=(-1.2, 1.2), ylim=(-1.1, 1.1), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        drawn.caption(
            f"{len(shown):,} of {len(graph):,} nodes.",
            "A blue line goes to a group that uses the meaning,",
            "an orange one joins two meanings of a word that different groups use, and a gray one neighbors.",
        )
    return drawn.figure


def _chosen(graph: nx.Graph, topn: int) -> nx.Graph:
    edges = sorted(graph.edges(data=True), key=lambda edge: -edge[2].get("weight", 0))
    ends = {graph.nodes[a].get("word"): (a, b) for a, b, data in edges[::-1] if data.get("type") == "BRIDGE"}
    bridged = [end for a, b, _ in edges if ends.get(graph.nodes[a].get("word")) == (a, b) for end in (a, b)]
    common = sorted(graph, key=lambda node: -graph.nodes[node].get("count", 0))
    nodes = [node for node in dict.fromkeys(bridged + common) if graph.nodes[node]["kind"] != "Identity"][
        :topn
    ]
    shown, kept = nx.Graph(), set(nodes)
    shown.add_nodes_from(nodes)
    parted = {a: data["identity"] for a, b, data in edges[::-1] if data.get("type") == "BRIDGE" and b in kept}
    for a, b, data in edges:
        # A bridge's end is joined to its own identity alone, or the largest one would draw all lines.
        own = (
            graph.nodes[b].get("identity") == parted[a]
            if a in parted
            else data.get("weight", 0) >= _LEAST_SHARE
        )
        if {a, b} <= kept or (data.get("type") == "HAS_IDENTITY" and own and {a, b} & kept):
            shown.add_edge(a, b, type=data.get("type"))
    nx.set_node_attributes(shown, {node: graph.nodes[node] for node in shown})
    return shown


def _places(graph: nx.Graph) -> np.ndarray:
    """A layout by the lengths of paths, in which labels that overlap are then nudged apart."""
    paths = dict(nx.shortest_path_length(graph))
    apart = 1 + max(max(own.values()) for own in paths.values())
    lengths = {a: {b: paths[a].get(b, apart) for b in graph} for a in graph}
    points = np.array(list(nx.kamada_kawai_layout(graph, lengths).values()))
    points /= np.abs(points).max(axis=0).clip(1e-9)
    label = np.array([0.34, 0.13])
    for _ in range(_NUDGES):
        gaps = (points[:, None] - points) / label
        overlaps = (1 - np.abs(gaps).max(axis=2, keepdims=True)).clip(0)
        points = (points + 0.3 * label * (np.sign(gaps) * overlaps).sum(axis=1)).clip(-1, 1)
    return points
