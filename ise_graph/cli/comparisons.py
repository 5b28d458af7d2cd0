"""A comparison's table, as `ise compare` prints it."""

from typing import TYPE_CHECKING, Any

from ise_graph.cli.output import print_table, say
from ise_graph.runtime.errors import listing

if TYPE_CHECKING:
    import pandas as pd

_BAND_WIDTH = 24


def show_ranking(table: "pd.DataFrame", topn: int, prefix: str) -> None:
    top, groups, tested = table.head(topn), table.attrs["groups"], bool(table["p"].notna().any())
    if not tested:
        found = f"{len(table):,} words, not tested"
    elif "changed" in table:
        found = f"{table['changed'].sum():,} of {len(table):,} words differ in their meanings"
    else:
        found = (
            f"{(table['q'] <= 0.05).sum():,} of {len(table):,} words differ at q <= 0.05 in their contexts"
        )
    say(
        f"{prefix}{'A = {}, B = {}'.format(*groups) if len(groups) == 2 else ', '.join(groups)}: {found}",
        "bold",
    )
    if tested and table["q"].min() > 0.05:
        say("Chance alone could give every row below.")
    shown = top[["word"]].assign(
        score=top["score"].map("{:.2f}".format), effect=list(map(_effect, top.itertuples()))
    )
    if tested:
        shown["q"] = top["q"].map("{:.2g}".format)
    if len(groups) == 2:
        shown["mentions A:B"] = [f"{row.mentions_a:,}:{row.mentions_b:,}" for row in top.itertuples()]
    else:
        shown["mentions"], shown["stands out"] = top["mentions"], top["farthest"]
    if "changed" in table:
        shown["changed"] = top["changed"].map({True: "yes", False: ""})
    if "shares_a" in table:
        shown["the meaning that differs most, A:B"] = list(map(_widest, top.itertuples()))
    elif len(groups) == 2:
        shown["near it in A"], shown["near it in B"] = (top[f"contexts_{side}"].str[:3] for side in "ab")
    else:
        shown["near it there"] = top["contexts"].str[:5]
    print_table(shown)
    say()
    if len(further := table[topn:].query("q <= 0.05")):
        say(f"Further down, also at q <= 0.05: {listing(further['word'], 15)}.")
    _explain(table)
    say("Rows are in order of score: the effect, less uncertainty, repeats and what all words share.", "dim")
    say("Add --word WORD for quotations, or --json for every word and column.", "dim")


def show_words(table: "pd.DataFrame", prefix: str) -> None:
    for _, row in table.iterrows():
        say(f"{prefix}{row['word']}: effect {_effect(row)}", "bold")
        if row["permutations"]:
            alone = (
                "for this word alone"
                if len(table) == 1
                else f"and q = {row['q']:.2g} over {len(table)} words"
            )
            say(f"p = {row['p']:.2g} from {row['permutations']:,} shuffles, {alone}.")
            if row["p"] > 0.05:
                say("Chance alone could give this, and the contexts below.")
            elif row["low"] <= 0:
                say("The interval is cautious near 0. Go by p for whether there is a difference.", "dim")
        if "changed" in row:
            say("Its meanings differ." if row["changed"] else "No change of meaning is shown.")
        if "farthest" in row:
            say(f"{row['farthest']} stands out most from the other groups.", "bold")
            _evidence(row["context_counts"], "mentions", "elsewhere", row["quotes"])
        else:
            _sides(row, table.attrs)
        say()
    _explain(table)
    say(
        "A context's counts are the mentions that have it near, here:elsewhere. The quotations are the most "
        "distinctive, not a random sample. If you picked a word from the ranking, report its q from there.",
        "dim",
    )


def show_trace(table: "pd.DataFrame") -> None:
    baselines = table["against"].dropna().unique()
    against = baselines[0] if len(baselines) == 1 else "the last one before it with enough documents"
    say(f"{table.attrs['word']}: each group against {against}", "bold")
    shown = table[["group", "mentions"]].join(_chart(table))
    if "shares" in table:
        for place, number in enumerate(table["numbers"].iloc[0]):
            shown[f"#{number}"] = table["shares"].str[place].map("{:.0%}".format, na_action="ignore")
            say(f"  #{number}: {table['meanings'].iloc[0][place]}")
    else:
        shown["near it"] = table["contexts"].str[:4]
    print_table(shown)
    say()
    _explain(table)
    say(
        "Past the band, p <= 0.05. A row without an effect is in the baseline, or has too few documents.",
        "dim",
    )


def show_gaps(table: "pd.DataFrame", prefix: str) -> None:
    say(f"{prefix}The gap between {' and '.join(table.attrs['groups'])} in each period", "bold")
    shown = table[["word", "period"]].join(_chart(table))
    for column, title in {
        "contexts_a": "near it in A",
        "contexts_b": "near it in B",
        "contexts": "near it",
    }.items():
        if column in table:
            shown[title] = table[column].str[:3]
    print_table(shown)
    say()
    _explain(table)
    say("Past the band, p <= 0.05. A period without an effect has too few documents in a group.", "dim")


def _explain(table: "pd.DataFrame") -> None:
    say(table.attrs["scale"], "dim")
    if "changed" not in table:
        say("To compare meanings, add --meanings.", "dim")


def _sides(row: "pd.Series", names: dict[Any, Any]) -> None:
    commoner = names["a" if row["log2_ratio"] >= 0 else "b"]
    say(f"Apart from that, it is {2 ** abs(row['log2_ratio']):.1f} times as frequent in {commoner}.")
    for side, other in ("ab", "ba"):
        say()
        say(
            f"{names[side]}: {row[f'mentions_{side}']:,} mentions in {row[f'documents_{side}']:,} documents",
            "bold",
        )
        for name, share in zip(row.get("meanings", ()), row.get(f"shares_{side}", ()), strict=True):
            say(f"  {share:4.0%} {name}")
        _evidence(
            row[f"context_counts_{side}"], f"mentions_{side}", f"mentions_{other}", row[f"quotes_{side}"]
        )


def _evidence(counts: list[dict[str, Any]], here: str, elsewhere: str, quotes: list[dict[str, str]]) -> None:
    near = ", ".join(f"{count['context']} ({count[here]:,}:{count[elsewhere]:,})" for count in counts)
    say(f"  near it: {near or 'no word stands out'}")
    for quote in quotes:
        say(f"  [{quote['document']}] {quote['text']}")


def _widest(row: Any) -> str:
    name, a, b = max(
        zip(row.meanings, row.shares_a, row.shares_b, strict=True), key=lambda m: abs(m[1] - m[2])
    )
    return f"{name} {a:.0%}:{b:.0%}"


def _chart(table: "pd.DataFrame") -> "pd.DataFrame":
    ends = table[["effect", "null_low", "null_high"]]
    low, high = min(ends.min().min(), 0), max(ends.max().max(), 1e-9)
    shown = table["effect"].map("{:z5.2f}".format, na_action="ignore").to_frame()
    shown["effect (o) and chance (=)"] = [_band(row, low, high) for row in table.itertuples()]
    return shown.assign(q=table["q"].map("{:.2g}".format, na_action="ignore"))


def _band(row: Any, low: float, high: float) -> str:
    """A line of the chart. NaN, which is unequal to itself, draws nothing."""
    line = [" "] * (_BAND_WIDTH + 1)
    first, last, effect = (
        round(_BAND_WIDTH * (value - low) / (high - low)) if value == value else None
        for value in (row.null_low, row.null_high, row.effect)
    )
    if first is not None and last is not None:
        line[first : last + 1] = "=" * (last + 1 - first)
    if effect is not None:
        line[effect] = "o"
    return "|" + "".join(line)


def _effect(row: Any) -> str:
    return f"{row.effect:z.2f}" + (f" [{row.low:z.2f}, {row.high:z.2f}]" if row.permutations else "")
