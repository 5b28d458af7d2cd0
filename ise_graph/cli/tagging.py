"""``ise tag``."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.output import Frame, check_output, exit_if_json, output_option, print_table, replace_option
from ise_graph.cli.reading import as_arguments, as_source, file_options
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

_SHOWN_ROWS = 200
_ALTERNATIVES = 3
_LEAST_PROBABILITY = 0.05


@corpus_command
@click.argument("passage", metavar="[TEXT]...", nargs=-1)
@click.option(
    "--file", "files", metavar="FILE", multiple=True, help="Tag every document of a file; - is stdin."
)
@output_option("Write a row a token to a .csv, .parquet or .jsonl file.")
@click.option(
    "--meanings/--no-meanings", default=True, help="Give the words whose meanings are stored their meaning."
)
@replace_option
@file_options
def tag(
    name: str,
    passage: tuple[str, ...],
    files: tuple[str, ...],
    output: Path | None,
    meanings: bool,
    replace: bool,
    **reading: Any,
) -> None:
    """Recognize the sense and the meaning of each word in new text, or in a whole file.

    A word has a meaning once `ise meanings NAME --all`, or `--store`, has stored its meanings.
    """
    text = " ".join(passage)
    if bool(passage) == bool(files):
        raise InputError(
            f'Give either a text or a file: ise tag {shlex.quote(name)} "some text", or --file FILE.'
        )
    check_output(output, replace)
    if os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises on a long text
        log.warning(
            f"That is tagged as a text. To tag the file of that name, use --file {shlex.quote(text)}."
        )

    graph = connect().graph(name)
    if files:
        corpus = graph.read(as_source(files), need_labels=False, **as_arguments(reading))
        table = graph.tag(corpus, meanings=meanings)
    else:
        table = graph.tag(text, probabilities=output is None, meanings=meanings)

    if table.empty:
        log.warning("There is nothing to tag: the text has only stop words, or no words.")
    elif "identity" in table and (unknown := int(table["identity"].isna().sum())):
        log.warning(f"{unknown:,} of {len(table):,} tokens are not in the vocabulary, and have no identity.")
    if output:
        ise.write_table(table, output, replace)
        log.info(f"Wrote {len(table):,} tokens to {output}.")
        return
    exit_if_json(table)
    if len(table):
        print_table(_for_people(table.head(_SHOWN_ROWS)))
        if len(table) > _SHOWN_ROWS:
            log.warning(
                f"These are {_SHOWN_ROWS} of {len(table):,} tokens. --output FILE or --json gives them all."
            )


def _for_people(table: Frame) -> Frame:
    """With the likeliest other identities in place of all the probabilities."""
    if "probabilities" not in table:
        return table
    others = [list((chances or {}).items())[1 : 1 + _ALTERNATIVES] for chances in table["probabilities"]]
    lists = [
        [f"{name} {chance:.2f}" for name, chance in row if chance >= _LEAST_PROBABILITY] for row in others
    ]
    return table.drop(columns=["position", "probabilities"]).assign(alternatives=lists)
