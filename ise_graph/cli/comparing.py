"""`ise compare`."""

from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import json_option, print_json, print_table, say
from ise_graph.runtime.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

_SCALE = "Effect: 0 is the same use, and 1 is as far apart as two different words typically are."
_BAND_WIDTH = 24


@click.command()
@click.argument("name")
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option("--word", help="Examine one word. Without A and B, trace it over all the groups in order.")
@click.option("--by", metavar="COLUMN", help="Take the groups from this column. Default: the identities.")
@click.option(
    "--cluster", metavar="COLUMN", help="Shuffle documents with one value together, such as an author's."
)
@click.option("--placebo", is_flag=True, help="Shuffle the groups first, to see what chance alone gives.")
@click.option(
    "--keep-shift", is_flag=True, help="Keep the difference that all words share, such as subject matter."
)
@click.option("--step", type=float, help="In a trace, round the column down: 10 turns years into decades.")
@click.option(
    "--against", metavar="GROUP", help="A trace's baseline, or 'previous'. Default: the earliest groups."
)
@click.option(
    "--min-count", default=10, show_default=True, help="Mentions that a word needs, roughly, in each group."
)
@click.option(
    "--topn", type=click.IntRange(1), default=20, show_default=True, help="Rows shown. JSON has all."
)
@click.option("--seed", default=1, show_default=True, help="For the training and the shuffles.")
@json_option
@connection_options
def compare(
    name: str,
    a: str | None,
    b: str | None,
    word: str | None,
    placebo: bool,
    keep_shift: bool,
    step: float | None,
    against: str | None,
    min_count: int,
    topn: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank the words that groups A and B use differently.

    A group is an identity, a value of --by, or a range such as 1900..1949. Without B, A is compared with
    all other documents.

    \b
    ise compare speeches democrat republican --cluster speaker
    ise compare speeches democrat republican --word choice
    ise compare speeches --word power --by year --step 10
    """
    options["remove_shift"] = not keep_shift
    if a is not None:
        if step is not None or against is not None:
            raise InputError("--step and --against are for tracing a word: give --word and no groups.")
        graph = connect().graph(name)
        table = graph.compare(a, b, word=word, placebo=placebo, min_count=min_count, **options)
    elif word is None:
        raise InputError("Name the groups, as in `ise compare NAME A B`, or trace a word with --word.")
    elif placebo:
        raise InputError("A trace always shows what chance gives, as its band. Leave out --placebo.")
    else:
        table = connect().graph(name).trace(word, step=step, against=against, **options)
    if as_json:
        print_json(table)
    elif a is None:
        _show_trace(table)
    else:
        prefix = "Placebo, with shuffled groups: " if placebo else ""
        if word is None:
            _show_ranking(table, topn, prefix)
        else:
            _show_word(table, prefix)


def _show_ranking(table: "pd.DataFrame", topn: int, prefix: str) -> None:
    a, b, top = table.attrs["a"], table.attrs["b"], table.head(topn)
    tested = bool(table["p"].notna().any())
    found = f"{(table['q'] <= 0.05).sum():,} of {len(table):,} words differ at q <= 0.05"
    say(f"{prefix}A = {a}, B = {b}: {found if tested else f'{len(table):,} words, not tested'}", "bold")
    if tested and table["q"].min() > 0.05:
        say("Chance alone could give every row below.")
    shown = top[["word"]].assign(effect=[_effect(row) for row in top.itertuples()])
    if tested:
        shown = shown.assign(q=top["q"].map("{:.2g}".format))
    shown["mentions A:B"] = [f"{row.mentions_a:,}:{row.mentions_b:,}" for row in top.itertuples()]
    shown["near it in A"], shown["near it in B"] = (top[f"contexts_{side}"].str[:3] for side in "ab")
    print_table(shown)
    say()
    if len(further := table[topn:].query("q <= 0.05")):
        say(f"Further down, also at q <= 0.05: {listing(further['word'], 15)}.")
    say(_SCALE, "dim")
    if tested:
        say(
            "Words with q <= 0.05 come first, by the low end of the 95% interval. The rest may be chance.",
            "dim",
        )
    say("Add --word WORD for quotations, or --json for every word and column.", "dim")


def _show_word(table: "pd.DataFrame", prefix: str) -> None:
    row = table.iloc[0]
    say(f"{prefix}{row['word']}: effect {_effect(row)}", "bold")
    if row["permutations"]:
        say(f"p = {row['p']:.2g} from {row['permutations']:,} shuffles, for this word alone.")
        say("If you picked the word from the ranking, report its q from there.", "dim")
        if row["p"] > 0.05:
            say("Chance alone could give this, and the contexts below.")
        elif row["low"] <= 0:
            say("The interval is cautious near 0. Go by p for whether there is a difference.", "dim")
    commoner = table.attrs["a" if row["log2_ratio"] >= 0 else "b"]
    say(f"Apart from that, it is {2 ** abs(row['log2_ratio']):.1f} times as frequent in {commoner}.")
    for side in "ab":
        say()
        counts = f"{row[f'mentions_{side}']:,} mentions in {row[f'documents_{side}']:,} documents"
        say(f"{table.attrs[side]}: {counts}", "bold")
        say("  near it: " + (", ".join(row[f"contexts_{side}"]) or "no word stands out"))
        for quote in row[f"quotes_{side}"]:
            say(f"  [{quote['document']}] {quote['text']}")
    say()
    say(f"{_SCALE} The quotations are the most distinctive, not a random sample.", "dim")


def _show_trace(table: "pd.DataFrame") -> None:
    baselines = table["against"].dropna().unique()
    against = baselines[0] if len(baselines) == 1 else "the last one before it with enough documents"
    say(f"{table.attrs['word']}: each group against {against}", "bold")
    ends = table[["effect", "null_low", "null_high"]]
    low, high = min(ends.min().min(), 0), max(ends.max().max(), 1e-9)
    shown = table[["group", "mentions"]].assign(
        effect=table["effect"].map("{:z5.2f}".format, na_action="ignore"),
        chance=[_band(row, low, high) for row in table.itertuples()],
        q=table["q"].map("{:.2g}".format, na_action="ignore"),
        contexts=table["contexts"].str[:4],
    )
    print_table(shown.rename(columns={"chance": "effect (o) and chance (=)", "contexts": "near it"}))
    say()
    say(_SCALE, "dim")
    say(
        "Past the band, p <= 0.05. A row without an effect is in the baseline, or has too few documents.",
        "dim",
    )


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
