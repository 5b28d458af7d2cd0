"""A word's meanings, and who uses which, for people to read."""

from typing import Any

from ise_graph.cli.output import Frame, print_notes, print_table, say
from ise_graph.runtime.about import About

_GROUPS = 30  # identities or values that are shown; periods all are
_COLUMNS = 6  # meanings that fit beside each other
_BAR = 20
_SHADES = "█░▓▒#="


def print_meanings(table: Frame, examples: int = 2) -> None:
    """What ``graph.meanings`` returns."""
    about, unassigned = About.of(table), table["unassigned"][0]
    total = table["count"].sum() + unassigned
    if table["status"][0] == "too few mentions":
        say(f"{about.word}: too few mentions to tell its meanings ({total:,})", "bold")
    else:
        say(f"{about.word}: {len(table)} meaning{'s' * (len(table) > 1)} in {total:,} mentions", "bold")
    for row in table.to_dict("records"):
        say(f"\n{row['meaning']}. {row['name']}   ({row['count']:,} mentions, {row['share']:.0%})", "bold")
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
    _print_shares(table, about)
    source = "Stored meanings, found" if about.stored else "Found"
    finer = "" if about.stored else " A higher --threshold gives finer meanings."
    say(f"{source} from the sentences alone, with the encoder {about.encoder}.{finer}", "dim")
    print_notes(table)


def _print_shares(table: Frame, about: About) -> None:
    shown, several = table.nlargest(_COLUMNS, "count").sort_index(), len(table) > 1
    groups, rows = list(zip(*shown["shares"], strict=True)), []
    kept = groups if about.ordered else sorted(groups, key=lambda shares: -shares[0]["total"])[:_GROUPS]
    for shares in kept:
        group = shares[0]
        row = {f"by {about.by or 'identity'}": group["group"], "mentions": group["total"]}
        row[about.unit.split()[-1]] = group["documents"]
        if several:
            for number, shade, share in zip(shown["meaning"], _SHADES, shares, strict=False):
                row[f"{number} {shade}"] = _share(share)
            if table["unassigned"][0]:
                row["unassigned"] = f"{group['unassigned'] / group['total']:.0%}"
            row[""] = _bar([share["share"] for share in shares])
        rows.append(row)
    print_table(rows, title="Who uses which" if several else "Who uses it")
    say()
    if len(kept) < len(groups) or len(shown) < len(table):
        say("The smaller groups or meanings are not shown; --output FILE and --json have them all.", "dim")
    if several:
        say(f"Shares are of the group's mentions, with 95% intervals that resample its {about.unit}.", "dim")


def _share(share: dict[str, Any]) -> str:
    return f"{share['share']:4.0%} ({100 * share['low']:.0f}-{100 * share['high']:.0f})"


def _bar(shares: list[float]) -> str:
    bar, reached = "", 0.0
    for shade, share in zip(_SHADES, shares, strict=False):
        reached += share
        bar += shade * (round(_BAR * reached) - len(bar))
    return bar
