"""A comparison's table, as `ise compare` prints it."""

from typing import Any

from ise_graph.cli.output import Frame, print_table, say
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import listing

_BAND_WIDTH = 24
_NEAR = {"contexts_a": "near it in A", "contexts_b": "near it in B", "contexts": "near it"}


def show_ranking(table: Frame, topn: int, prefix: str) -> None:
    groups, tested = About.of(table).groups, bool(table["p"].notna().any())
    found = table[table["changed"]] if tested else table
    what = "meanings" if "meanings" in table else "contexts"
    title = "A = {}, B = {}".format(*groups) if len(groups) == 2 else ", ".join(groups)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found["kind"].value_counts(sort=False).items())
    verdict = (
        f"differ in their {what}" + f" ({kinds})" * bool(kinds) if tested else "were measured, not tested"
    )
    say(f"{prefix}{title}: {len(found):,} of {len(table):,} words {verdict}", "bold")
    for _, row in found.head(topn).iterrows():
        mentions = (
            f"{row['mentions']:,}" if "farthest" in row else f"{row['mentions_a']:,}:{row['mentions_b']:,}"
        )
        say()
        q = f"q = {row['q']:.2g}, " * tested
        say(f"{row['word']} ({row['kind']}): effect {_effect(row)}, {q}{mentions} mentions", "bold")
        say(f"  {row['summary']}")
        for column in ("quotes", "quotes_rest") if "farthest" in row else ("quotes_a", "quotes_b"):
            _quote(row[column][:1], "dim")
    say()
    if len(found) > topn:
        say(f"Further down: {listing(found['word'][topn:], 15)}.")
    elif tested:
        nearest = listing(table[len(found) :].nsmallest(5, "p")["word"])
        say(
            f"No {'other ' * bool(len(found))}word differs both clearly and beyond chance."
            + f" The nearest are {nearest}." * (len(found) < len(table))
        )
    say(About.of(table).scale, "dim")
    say("Add --word WORD for more quotations, or --json for every word and column.", "dim")


def show_words(table: Frame, prefix: str) -> None:
    for _, row in table.iterrows():
        say(f"{prefix}{row['word']}: effect {_effect(row)}", "bold")
        if row["permutations"]:
            among = (
                f"and q = {row['q']:.2g} over {len(table)} words" if len(table) > 1 else "for this word alone"
            )
            say(f"p = {row['p']:.2g}, {among}.")
            if row["changed"]:
                say(f"A difference of {row['kind']}. {row['summary']}.")
            elif row["q"] > 0.05:
                say("Chance alone could give this, and the contexts below.")
            else:
                say("The difference is more than chance, but slight.")
        if "farthest" in row:
            say(f"{row['farthest']} stands out most from the other groups.", "bold")
            _evidence(row["context_counts"], "mentions", "elsewhere", row["quotes"])
        else:
            _sides(row, dict(zip("ab", About.of(table).groups, strict=True)))
        say()
    say(About.of(table).scale, "dim")
    say(
        "A context's counts are the mentions that have it near, here:elsewhere. The quotations are the most "
        "distinctive, not a random sample. If you picked a word from the ranking, report its q from there.",
        "dim",
    )


def show_distances(table: Frame, topn: int) -> None:
    top = table.head(topn)
    shown = top[["a", "b", "distance", "low", "high"]].assign(
        **{"the words that differ": top["words"].str[:5]}
    )
    print_table(shown, title=f"The nearest {len(top):,} of {len(table):,} pairs of groups")
    say()
    say(f"Alike groups side by side: {', '.join(About.of(table).groups)}.")
    say(f"A distance is the effect over all the words that two groups share. {About.of(table).scale}", "dim")


def show_trace(table: Frame) -> None:
    baselines = table["against"].dropna().unique()
    against = baselines[0] if len(baselines) == 1 else "the last one before it with enough documents"
    say(f"{About.of(table).word}: each group against {against}", "bold")
    shown = table[["group", "mentions"]].join(_chart(table))
    if "shares" in table:
        for place, number in enumerate(table["numbers"].iloc[0]):
            shown[f"#{number}"] = table["shares"].str[place].map("{:.0%}".format, na_action="ignore")
            say(f"  #{number}: {table['meanings'].iloc[0][place]}")
    else:
        shown["near it"] = table["contexts"].str[:4]
    print_table(shown)
    say()
    for group, summary in zip(table["group"], table.get("summary", ()), strict=False):
        if summary:
            say(f"{group}: {summary}")
    say(About.of(table).scale, "dim")
    say(
        "Past the band, p <= 0.05. A row without an effect is in the baseline, or has too few documents.",
        "dim",
    )


def show_gaps(table: Frame, prefix: str) -> None:
    say(f"{prefix}The gap between {' and '.join(About.of(table).groups)} in each period", "bold")
    shown = table[["word", "period"]].join(_chart(table))
    for column, title in _NEAR.items():
        if column in table:
            shown[title] = table[column].str[:3]
    print_table(shown)
    say()
    say(About.of(table).scale, "dim")
    say("Past the band, p <= 0.05. A period without an effect has too few documents in a group.", "dim")


def _sides(row: Any, names: dict[str, str]) -> None:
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
    _quote(quotes)


def _quote(quotes: list[dict[str, str]], style: str | None = None) -> None:
    for quote in quotes:
        say(f"  [{quote['document']}] {quote['text']}", style)


def _chart(table: Frame) -> Frame:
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
