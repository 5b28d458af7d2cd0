"""A word's meanings, and who uses which, for people to read."""

from typing import TYPE_CHECKING, Any

from ise_graph.cli.output import print_json, print_notes, print_table, say
from ise_graph.runtime.about import About

if TYPE_CHECKING:
    import pandas as pd

_GROUPS = 30  # identities or values that are shown; periods all are
_COLUMNS = 6  # meanings that fit beside each other
_BAR = 20
_SHADES = "█░▓▒#="


def print_meanings(table: "pd.DataFrame", as_json: bool = False, *, examples: int = 2) -> None:
    """What ``graph.meanings`` returns."""
    about = About.of(table)
    if as_json:
        print_json(table)
    else:
        unassigned, status = table["unassigned"][0], table["status"][0]
        total, count = table["count"].sum() + unassigned, f"{len(table)} meaning{'s' * (len(table) > 1)}"
        told = f"too few mentions to tell its meanings ({total:,})" if status == "too few mentions" else ""
        say(f"{about.word}: {told or f'{count} in {total:,} mentions'}", "bold")
        for row in table.to_dict("records"):
            say(
                f"\n{row['meaning']}. {row['name']}   ({row['count']:,} mentions, {row['share']:.0%})", "bold"
            )
            if row["contexts"]:
                say(f"   near: {', '.join(row['contexts'])}")
            for example in row["examples"][:examples]:
                say(f"   “{example}”")
        if unassigned:
            say(
                f"\nUnassigned: {unassigned:,} mentions ({unassigned / total:.0%}) fit no meaning, or are in "
                "code or tables."
            )
        say()
        _print_shares(table)
        source = "Stored meanings, found" if about.stored else "Found"
        finer = "" if about.stored else " A higher --threshold gives finer meanings."
        say(f"{source} from the sentences alone, with the encoder {about.encoder}.{finer}", "dim")
    print_notes(table)


def _print_shares(table: "pd.DataFrame") -> None:
    import pandas as pd

    shown = table.nlargest(_COLUMNS, "count").sort_index()
    groups = list(zip(*shown["shares"], strict=True))
    hidden = 0 if About.of(table).ordered else max(0, len(groups) - _GROUPS)
    if not About.of(table).ordered:
        groups = sorted(groups, key=lambda shares: -shares[0]["total"])[:_GROUPS]
    rows = [(own[0]["group"], own[0]["total"], own[0]["documents"]) for own in groups]
    frame = pd.DataFrame(rows, columns=["group", "mentions", About.of(table).unit.split()[-1]])
    if len(table) > 1:
        for place, number in enumerate(shown["meaning"]):
            frame[f"{number} {_SHADES[place]}"] = [_share(own[place]) for own in groups]
        if table["unassigned"][0]:
            frame["unassigned"] = [f"{own[0]['unassigned'] / own[0]['total']:.0%}" for own in groups]
        frame[""] = [_bar([share["share"] for share in own]) for own in groups]
    frame.columns = pd.Index([f"by {About.of(table).by or 'identity'}", *frame.columns[1:]])
    print_table(frame, title="Who uses which" if len(table) > 1 else "Who uses it")
    say()
    if hidden or len(shown) < len(table):
        say("The smaller groups or meanings are not shown; --output FILE and --json have them all.", "dim")
    if len(table) > 1:
        unit = About.of(table).unit
        say(f"Shares are of the group's mentions, with 95% intervals that resample its {unit}.", "dim")


def _share(share: dict[str, Any]) -> str:
    return f"{share['share']:4.0%} ({100 * share['low']:.0f}-{100 * share['high']:.0f})"


def _bar(shares: list[float]) -> str:
    bar, reached = "", 0.0
    for shade, share in zip(_SHADES, shares, strict=False):
        reached += share
        bar += shade * (round(_BAR * reached) - len(bar))
    return bar
