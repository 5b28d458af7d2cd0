"""``ise concordance``."""

from pathlib import Path
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import (
    Frame,
    check_output,
    exit_if_json,
    output_option,
    print_notes,
    print_table,
    replace_option,
    say,
)
from ise_graph.options.questions import Listing, forms_of
from ise_graph.runtime.about import About
from ise_graph.runtime.progress import log

_SHOWN_ROWS = 50
_SHOWN_METADATA = 3
_LONGEST_VALUE = 24


@corpus_command
@click.argument("word")
@options_of(Listing)
@output_option("Write a .csv, .parquet or .jsonl file.")
@replace_option
def concordance(name: str, word: str, output: Path | None, replace: bool, **options: Any) -> None:
    """List the sentences that have a word, each with its place, its metadata and the word's meaning.

    WORD is a word, a "phrase in quotes", or forms joined by commas.
    """
    check_output(output, replace)
    table = connect().graph(name).concordance(forms_of(word), **options)
    print_notes(table)
    if output:
        ise.write_table(table, output, replace)
        log.info(f"Wrote {len(table):,} mentions to {output}.")
        return
    exit_if_json(table)
    if table.empty:
        say("No mention meets these conditions.")
    else:
        _show(table.head(options.get("sample", _SHOWN_ROWS)), "sample" in options)


def _show(table: Frame, sampled: bool) -> None:
    from ise_graph.corpus.sentences import one_line

    def marked(row: dict[str, Any]) -> str:
        start, end = row["start"] - row["sentence_start"], row["end"] - row["sentence_start"]
        return one_line(f"{row['sentence'][:start]}[{row['word']}]{row['sentence'][end:]}")

    total = About.of(table).mentions or 0
    metadata = list(table.columns[list(table.columns).index("label") + 1 :])
    short = [key for key in metadata if table[key].map(lambda value: len(str(value))).max() <= _LONGEST_VALUE]
    own = [key for key in ("document", "start", "identity", "meaning") if key in table]
    shown = table[own + short[:_SHOWN_METADATA]].assign(sentence=list(map(marked, table.to_dict("records"))))
    part = "all" if len(table) == total else f"{len(table):,} {'at random' if sampled else 'first'} of"
    print_table(shown, title=f"{About.of(table).word}: {part} {total:,} mentions")
    say()
    if "meaning" in table:
        for number, name in table.groupby("meaning")["name"].first().items():
            say(f"{number}: {name}")
        if table["meaning"].isna().any():
            say("A mention without a number fits no meaning, or stands in code or a table.")
        say(f"The meanings were found with the encoder {About.of(table).encoder}.", "dim")
    if len(table) < total and not sampled:
        say("--sample N draws from them all; --output FILE and --json give them all.", "dim")
