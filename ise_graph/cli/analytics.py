"""``ise analyze``."""

from typing import Any

from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import exit_if_json, first_few, print_table, say
from ise_graph.options.questions import Analyzing

_SHOWN_COMMUNITIES = 20
_SHOWN_IDENTITIES = 3
_SHOWN_SENSES = 8


@corpus_command
@options_of(Analyzing)
def analyze(name: str, **options: Any) -> None:
    """Find and store communities of meanings, and list the words that groups share in name only."""
    table = connect().graph(name).analyze(**options)
    exit_if_json(table)
    rows = []
    for community, members in table[table["community"] < _SHOWN_COMMUNITIES].groupby("community"):
        shares = members["identity"].value_counts(normalize=True)
        identities = first_few([f"{name} {share:.0%}" for name, share in shares.items()], _SHOWN_IDENTITIES)
        central = members["word"].unique()[:_SHOWN_SENSES].tolist()
        rows.append((community, len(members), identities, central))
    total = table["community"].nunique()
    title = f"{len(table):,} senses in {total:,} communities" + ", largest first" * (total > len(rows))
    print_table(rows, title, columns=["community", "senses", "identities", "most central"])
    say()
    if "bridge" in table and len(ends := table.dropna(subset="bridge")):
        pairs = ends.merge(
            ends, left_on=["word", "identity", "bridge_to"], right_on=["word", "bridge_to", "identity"]
        )
        top = pairs.sort_values("bridge_x", ascending=False, kind="stable").drop_duplicates("word")
        shown = top[["identity_x", "name_x", "identity_y", "name_y"]].head(_SHOWN_COMMUNITIES)
        print_table(
            shown.set_axis(["one group", "means", "another", "means instead"], axis=1),
            title="Bridges: one word, two meanings",
        )
        say()
    edges = ", and SIMILAR_TO relationships" if options.get("similar_to") else ""
    say(f"These senses now have the properties community and centrality{edges}, until the next run.", "dim")
