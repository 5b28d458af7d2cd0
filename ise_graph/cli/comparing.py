"""`ise compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.comparisons import show_gaps, show_ranking, show_trace, show_words
from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.meaning_options import (
    cluster_option,
    forms_of,
    given_recipe,
    read_words,
    recipe_options,
    step_of,
    where_option,
)
from ise_graph.cli.output import json_option, print_json, say
from ise_graph.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_WORDS_IN_DETAIL = 3
_PAPER_COLUMNS = {
    *("word", "group", "period", "against", "effect", "low", "high", "p", "q", "changed", "farthest"),
    *("mentions", "mentions_a", "mentions_b", "meanings", "shares", "shares_a", "shares_b"),
}


@click.command()
@click.argument("name")
@click.argument("groups", metavar="[A] [B] [MORE]...", nargs=-1)
@click.option(
    "--word",
    multiple=True,
    help="A word, a 'quoted phrase' or forms such as tax,taxes or 'tax*'. May be repeated. Without groups, "
    "trace it over them all.",
)
@click.option("--words", metavar="FILE", help="A file with one such entry a line. q is over these words.")
@click.option("--exclude", metavar="WORD", multiple=True, help="Leave a word untested. May be repeated.")
@click.option("--meanings", is_flag=True, help="Compare the shares of a word's meanings, not its contexts.")
@click.option("--by", metavar="COLUMN", help="Take the groups from this column. Default: the identities.")
@click.option("--all-groups", is_flag=True, help="Test whether any of the groups differs from the others.")
@cluster_option
@click.option(
    "--control",
    metavar="COLUMN",
    multiple=True,
    help="Hold a category, or a smooth trend in a number or date, constant. May be repeated.",
)
@where_option
@click.option("--over", metavar="COLUMN", help="Compare the groups within each period of this column.")
@click.option(
    "--step",
    help="Round a trace's or --over's column down: 10 turns years into decades. Or month, quarter, week, "
    "day.",
)
@click.option(
    "--against", metavar="GROUP", help="A trace's baseline, or 'previous'. Default: the earliest groups."
)
@click.option("--placebo", is_flag=True, help="Shuffle the groups first, to see what chance alone gives.")
@click.option(
    "--keep-shift", is_flag=True, help="Keep the difference that all words share, such as subject matter."
)
@click.option(
    "--min-count", default=10, show_default=True, help="Mentions that a word needs, roughly, in each group."
)
@recipe_options
@click.option(
    "--topn", type=click.IntRange(1), default=20, show_default=True, help="Rows shown. JSON and CSV have all."
)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    multiple=True,
    help="Write the table: .csv, .md, .tex, .parquet or .jsonl. May be repeated.",
)
@click.option("--plot", metavar="FILE", help="Draw the result: .png, .svg or .pdf.")
@click.option("--replace", is_flag=True, help="Write over those files if they exist.")
@click.option(
    "--method", is_flag=True, help="Also print a paragraph on the method, settings, versions and sources."
)
@json_option
@connection_options
def compare(name: str, groups: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Rank the words that groups A and B use in different contexts, or different meanings.

    A group is an identity, a value of --by, or a range such as 1900..1949. Without B, A is compared with
    all other documents. Three or more groups are tested at once.

    \b
    ise compare speeches democrat republican --cluster speaker --control year
    ise compare speeches democrat republican --word choice --word "social security"
    ise compare speeches democrat republican --word choice --meanings
    ise compare speeches democrat republican --word choice --over year --step 20
    ise compare speeches --word power --by year --step 10 --plot power.png
    """
    words = [*given["word"], *(read_words(given["words"]) if given["words"] else ())]
    tracing = not groups and not given["all_groups"]
    _check(groups, words, tracing, given)
    options = {key: given[key] for key in ("by", "cluster", "control", "where", "meanings")} | given_recipe(
        given
    )
    options |= {"remove_shift": not given["keep_shift"], "step": step_of(given["step"])}
    graph = connect().graph(name)
    if tracing:
        table = graph.trace(forms_of(words[0]), against=given["against"], **options)
    else:
        options |= {key: given[key] for key in ("over", "placebo", "min_count")}
        excluded = [form for word in given["exclude"] for form in forms_of(word)]
        table = graph.compare(*groups, words=list(map(forms_of, words)) or None, exclude=excluded, **options)
    _write(table, given)
    if given["plot"] and tracing and given["meanings"]:
        shown = {key: options[key] for key in ("by", "step", "cluster", "where")}
        _plot(graph.meanings(forms_of(words[0]), **shown, **given_recipe(given)), given)
    elif given["plot"]:
        _plot(table, given)
    prefix = "Placebo, with shuffled groups: " if given["placebo"] else ""
    if as_json:
        print_json(table)
    elif tracing:
        show_trace(table)
    elif given["over"]:
        show_gaps(table, prefix)
    elif 0 < len(words) <= _WORDS_IN_DETAIL:
        show_words(table, prefix)
    else:
        show_ranking(table, given["topn"], prefix)
    if given["method"] and as_json:
        click.echo(table.attrs["method"], err=True)
    elif given["method"]:
        say(f"\n{table.attrs['method']}")


def _check(groups: tuple[str, ...], words: list[str], tracing: bool, given: dict[str, Any]) -> None:
    """Refuse what cannot work before the slow part."""
    from ise_graph.exports.tables import check_table

    if groups and given["all_groups"]:
        raise InputError("Name the groups or pass --all-groups, not both.")
    if not tracing and (given["against"] is not None or (groups and given["step"] and not given["over"])):
        raise InputError(
            "--step and --against are for tracing a word: give --word and no groups. To compare the groups "
            "in each period, add --over COLUMN to --step."
        )
    if tracing and (not words or given["over"]):
        raise InputError("Name the groups, as in `ise compare NAME A B`, or trace a word with --word.")
    if tracing and len(words) > 1:
        raise InputError("A trace follows one word. Join its forms with commas, or name groups to compare.")
    if tracing and given["placebo"]:
        raise InputError("A trace always shows what chance gives, as its band. Leave out --placebo.")
    if given["plot"] and given["over"] and len(words) > 1:
        raise InputError("A figure of the gap over time shows one word. Give one --word with --plot.")
    for path in given["output"]:
        check_table(path, given["replace"])
    if given["plot"]:
        from ise_graph.report import check_figure_path

        check_figure_path(given["plot"], given["replace"])


def _write(table: "pd.DataFrame", given: dict[str, Any]) -> None:
    from ise_graph.exports.tables import write_table
    from ise_graph.exports.typesetting import with_caveats

    for path in given["output"]:
        part = table
        if Path(path).suffix.lower() in (".md", ".tex"):  # a page has room for few rows and columns
            part = table.head(given["topn"]) if "score" in table else table
            near = (
                []
                if "changed" in part
                else [c for c in ("contexts", "contexts_a", "contexts_b") if c in part]
            )
            part = part[[c for c in part if c in _PAPER_COLUMNS]].assign(**{c: part[c].str[:3] for c in near})
        write_table(with_caveats(part), path, given["replace"])


def _plot(table: "pd.DataFrame", given: dict[str, Any]) -> None:
    from ise_graph.report import plot_comparison, plot_meanings, plot_trace, save_figure

    if "period" in table:
        a, *others = table.attrs["groups"]
        gaps = table.rename(columns={"period": "group"}).assign(against=" and ".join(others))
        near = table["contexts_a" if "contexts_a" in table else "contexts"]
        gaps["contexts"] = [own if isinstance(own, list) else [] for own in near]
        gaps.attrs["word"] = f"{table['word'].iloc[0]}, {a}"
        figure = plot_trace(gaps.drop(columns=["meanings", "shares"], errors="ignore"))
    elif "farthest" in table:
        sides = table.assign(contexts_a=[[name] for name in table["farthest"]], contexts_b=table["contexts"])
        sides.attrs |= {"a": "stands out", "b": "near it there"}
        figure = plot_comparison(sides.drop(columns="meanings", errors="ignore"), topn=given["topn"])
    elif "score" in table:
        figure = plot_comparison(table, topn=given["topn"])
    else:
        figure = plot_meanings(table) if "meaning" in table else plot_trace(table)
    save_figure(figure, given["plot"], replace=given["replace"])
