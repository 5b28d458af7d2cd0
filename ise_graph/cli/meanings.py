"""``ise meanings``."""

from pathlib import Path
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command, ray_option
from ise_graph.cli.meaning_output import print_meanings
from ise_graph.cli.options import options_of
from ise_graph.cli.output import (
    check_files,
    exit_if_json,
    output_option,
    print_json,
    print_notes,
    print_record,
    print_table,
    say,
    wants_json,
)
from ise_graph.cli.reading import read_words
from ise_graph.options.questions import Finding, Sharing, Storing, forms_of
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError

_FOR_ONE = ("by", "step", "cluster", "where", "plot", "output", "rename", "merge")


@corpus_command
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options_of(Sharing, Storing)
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the shares in a .png, .svg or .pdf file.")
@output_option("Write the shares: .csv, .parquet, .jsonl, .md or .tex.")
@click.option("--store", is_flag=True, help="Store the word's meanings in the graph. Several words imply it.")
@click.option("--words", "word_file", metavar="FILE", help="Store the words of a file, one a line.")
@click.option("--all", "every", is_flag=True, help="Store the meanings of every word.")
@click.option("--rename", nargs=2, metavar="MEANING NAME", help="Give a meaning your own name, and store it.")
@click.option("--merge", metavar="N,N", help="Join meanings into the first of them, and store that.")
@click.option("--forget", is_flag=True, help="Delete the stored meanings of these words, or of --all.")
@ray_option
def meanings(name: str, words: tuple[str, ...], **options: Any) -> None:
    """Show what a word means and who uses which meaning, or store the meanings of many words.

    WORD is a word, a "phrase in quotes", or forms joined by commas. Without one, the stored meanings are
    listed.

    \b
      ise meanings news drive                         its meanings, and their shares in each identity
      ise meanings speeches power --by year --step 20 --plot power.png
      ise meanings news drive --rename 2 "to drive a car"
      ise meanings news --all                         store them all, for Cypher, `ise tag` and exports
    """
    options = dict.fromkeys(["replace", "detach", "dry_run"], False) | options
    listed = [*words, *(read_words(options["word_file"]) if options["word_file"] else ())]
    many = options["every"] or options["word_file"] or len(listed) > 1
    if options["every"] and listed:
        raise InputError("Give either words or --all.")
    if (many or not listed or options["forget"] or options["dry_run"]) and (
        unused := [key for key in _FOR_ONE if options.get(key)]
    ):
        raise InputError(
            f"--{unused[0]} is for showing one word. Put a phrase in quotes, and join forms by commas."
        )
    if not (many or listed) and any(options.get(key) for key in ("store", "forget", "dry_run")):
        raise InputError("Name the words, or give --all.")
    if options["rename"] and options["merge"]:
        raise InputError("Merge first, and rename in a second command.")
    check_files(filter(None, [options["output"]]), options["replace"], options["plot"])

    graph, chosen = connect().graph(name), None if options["every"] else listed
    if options["forget"]:
        count = graph.forget_meanings(chosen, detach=options["detach"])
        print_record({"name": name, "forgotten": count})
    elif many or options["dry_run"]:
        print_record(_store(graph, chosen, options))
    elif listed:
        _show(graph, listed[0], options)
    elif (table := graph.stored_meanings()).empty and not wants_json():
        say("No meanings are stored. Name a word to see its meanings, or store them all with --all.")
    else:
        exit_if_json(table)
        title = f"{len(table):,} meanings of {table['word'].nunique():,} words; --json lists them all"
        counts = table.groupby("word")["count"]
        split = (counts.sum() - counts.max()).nlargest(15).index  # by the mentions of other meanings
        print_table(table.loc[table["word"].isin(split), ["word", "meaning", "name", "count"]], title=title)


def _store(graph: "ise.Graph", words: list[str] | None, options: dict[str, Any]) -> dict[str, Any]:
    own = Storing.among(options)
    if options["plot"] or options["output"]:
        own["replace"] = False  # leave to write over a file is no leave to find the meanings anew
    return graph.store_meanings(words and [form for word in words for form in forms_of(word)], **own)


def _show(graph: "ise.Graph", word: str, options: dict[str, Any]) -> None:
    recipe, editing = Finding.among(options), options["store"] or options["rename"] or options["merge"]
    if editing and len(forms_of(word)) > 1:
        raise InputError("Meanings are stored by word. To treat forms as one word, load with --lemmas.")
    if options["store"]:
        _store(graph, [word], options)
    if options["merge"]:
        graph.merge_meanings(word, options["merge"].split(","), detach=options["detach"], **recipe)
    if options["rename"]:
        graph.rename_meaning(word, *options["rename"], **recipe)
    table = graph.meanings(forms_of(word), **Sharing.among(options))
    if wants_json():
        print_json(table)
        print_notes(table)
    else:
        print_meanings(table)
    if options["output"]:
        shares = ise.meaning_shares(table).assign(encoder=About.of(table).encoder)
        ise.write_table(shares, options["output"], options["replace"])
    if options["plot"]:
        ise.save_figure(ise.plot_meanings(table), options["plot"], replace=options["replace"])
