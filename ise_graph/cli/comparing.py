"""`ise compare` and `ise distances`."""

from pathlib import Path
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.comparisons import show_distances, show_gaps, show_ranking, show_trace, show_words
from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.options import combined, options_of
from ise_graph.cli.output import Frame, check_files, exit_if_json, say, wants_json
from ise_graph.cli.reading import read_words
from ise_graph.options.questions import NOT_FOR_DISTANCES, Comparing, Sharing, forms_of
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError

_WORDS_IN_DETAIL = 3
_PAPER_COLUMNS = {
    *("word", "group", "period", "against", "effect", "low", "high", "p", "q", "changed", "farthest"),
    *("kind", "since", "summary", "mentions", "mentions_a", "mentions_b", "a", "b", "distance", "words"),
}


_shared_options = combined(
    click.option(
        "--topn",
        type=click.IntRange(1),
        default=20,
        show_default=True,
        help="Rows shown. JSON and CSV have all.",
    ),
    click.option(
        "--output",
        "-o",
        metavar="FILE",
        multiple=True,
        help="Write the table: .csv, .md, .tex, .parquet or .jsonl. May be repeated.",
    ),
    click.option("--plot", metavar="FILE", help="Draw the result: .png, .svg or .pdf."),
    click.option("--replace", is_flag=True, help="Write over those files if they exist."),
    click.option(
        "--method", is_flag=True, help="Also print a paragraph on the method, settings, versions and sources."
    ),
)


@corpus_command
@click.argument("groups", metavar="[A] [B] [MORE]...", nargs=-1)
@click.option(
    "--word",
    multiple=True,
    help="A word, a 'quoted phrase' or forms such as tax,taxes or 'tax*'. May be repeated. Without groups, "
    "trace it over them all.",
)
@click.option("--words", metavar="FILE", help="A file with one such entry a line. q is over these words.")
@click.option("--all-groups", is_flag=True, help="Test whether any of the groups differs from the others.")
@click.option("--keep-shift", is_flag=True, help="With --contexts, keep the difference that all words share.")
@options_of(Comparing)
@_shared_options
def compare(name: str, groups: tuple[str, ...], **given: Any) -> None:
    """Rank the words that groups A and B use in different meanings, or that changed over time.

    A group is an identity, a value of --by, or a range such as 1900..1949. Without B, A is compared with
    all other documents. Three or more groups are tested at once.

    \b
    ise compare speeches democrat republican --cluster speaker --control year
    ise compare speeches democrat republican --word choice --word "social security"
    ise compare speeches democrat republican --word choice --over year --step 20
    ise compare speeches --by year --step 10
    ise compare speeches --by year --step 10 --word power --plot power.png
    """
    words = list(map(forms_of, [*given.pop("word"), *(read_words(given["words"]) if given["words"] else ())]))
    tracing = not groups and not given["all_groups"]
    one = words.pop() if tracing and len(words) == 1 else None
    if groups and given["all_groups"]:
        raise InputError("Name the groups or pass --all-groups, not both.")
    if not tracing and ("against" in given or (groups and "step" in given and "over" not in given)):
        raise InputError(
            "--step and --against are for tracing a word: give --word and no groups. To compare the groups "
            "in each period, add --over COLUMN to --step."
        )
    if tracing and ("over" in given or not (one or "by" in given)):
        raise InputError(
            "Name the groups, as in `ise compare NAME A B`, trace a word with --word, or rank the words that "
            "changed over a column with --by."
        )
    if given["plot"] and "over" in given and len(words) > 1:
        raise InputError("A figure of the gap over time shows one word. Give one --word with --plot.")
    check_files(given["output"], given["replace"], given["plot"])

    options = Comparing.among(given | {"words": words or None, "remove_shift": not given["keep_shift"]})
    graph = connect().graph(name)
    table = graph.trace(one, **options) if tracing else graph.compare(*groups, **options)
    drawn = None
    if given["plot"] and one and given.get("meanings", True):
        drawn = graph.meanings(one, **Sharing.among(given) | {"seed": None})  # --seed is the placebo's
    _deliver(table, given, drawn)
    prefix = "Placebo, with shuffled groups: " * given.get("placebo", False)
    if one:
        show_trace(table)
    elif "over" in given:
        show_gaps(table, prefix)
    elif 0 < len(words) <= _WORDS_IN_DETAIL:
        show_words(table, prefix)
    else:
        show_ranking(table, given["topn"], prefix)
    _say_method(table, given)


@corpus_command
@click.argument("groups", metavar="[GROUP]...", nargs=-1)
@options_of(Comparing, without=NOT_FOR_DISTANCES)
@_shared_options
def distances(name: str, groups: tuple[str, ...], **given: Any) -> None:
    """Say which groups speak alike: how differently each two use the words that they share.

    \b
    ise distances news --plot groups.png
    ise distances speeches --by year --step 20
    """
    check_files(given["output"], given["replace"], given["plot"])
    table = connect().graph(name).distances(*groups, **Comparing.among(given))
    _deliver(table, given)
    show_distances(table, given["topn"])
    _say_method(table, given)


def _deliver(table: Frame, given: dict[str, Any], drawn: "Frame | None" = None) -> None:
    """Write the files, and answer --json."""
    for path in given["output"]:
        paged = Path(path).suffix.lower() in (".md", ".tex")
        ise.write_table(_for_a_page(table, given["topn"]) if paged else table, path, given["replace"])
    if given["plot"]:
        figure = _figure(table if drawn is None else drawn, given["topn"])
        ise.save_figure(figure, given["plot"], replace=given["replace"])
    if given["method"] and wants_json():
        click.echo(About.of(table).method, err=True)
    exit_if_json(table)


def _say_method(table: Frame, given: dict[str, Any]) -> None:
    if given["method"]:
        say(f"\n{About.of(table).method}")


def _for_a_page(table: Frame, topn: int) -> Frame:
    """A page has room for few rows and columns."""
    shares = {"meanings", "shares"} if "group" in table else set()
    part = table[[column for column in table if column in _PAPER_COLUMNS | shares]]
    if "group" in table and "shares" not in table:
        part = part.assign(contexts=table["contexts"].str[:3])
    return part.head(topn) if "score" in table else part


def _figure(table: Frame, topn: int) -> Any:
    if "distance" in table:
        return ise.plot_distances(table)
    if "score" in table and "period" not in table:
        return ise.plot_comparison(table, topn=topn)
    return ise.plot_meanings(table) if "meaning" in table else ise.plot_trace(table)
