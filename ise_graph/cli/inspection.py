"""`ise inspect`: how files are read, and how large the job would be."""

from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.output import exit_if_json, first_few, json_option, print_record, print_table, say
from ise_graph.cli.reading import as_arguments, as_source, file_options, token_options

_SHOWN = 12


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@file_options
@token_options
@click.option("--window", type=click.IntRange(min=1), help="For the estimate. Default: the preset's.")
@click.option("--min-count", type=click.IntRange(min=1), help="For the estimate. Default: the preset's.")
@click.option("--vector-size", type=click.IntRange(min=1), help="For the estimate. Default: the preset's.")
@click.option("--rows", type=click.IntRange(min=0), default=5, show_default=True, help="Documents to show.")
@json_option
def inspect(paths: tuple[str, ...], **options: Any) -> None:
    """Show how files are read, and how large the job would be.

    FILE may also be a folder, an archive, or - for standard input. No server is started.
    """
    from ise_graph.runtime.machine import readable_size, readable_time

    found = ise.inspect(as_source(paths), **as_arguments(options))
    exit_if_json(found)
    expected, examples = found.pop("estimate"), found.pop("rows")
    labels = first_few([f"{label} ({count:,})" for label, count in found["labels"].items()], _SHOWN)
    shown = found | {"labels": labels, "language": found["language"] or "not clear"}
    if "header" in found:
        shown["header"] = {True: "yes", False: "no"}.get(found["header"], found["header"])
    print_record({name: value for name, value in shown.items() if value})
    if examples:
        say()
        for row in examples:
            row.update(text=_opening(row["text"]), tokens=" ".join(row["tokens"]))
        print_table(examples, columns=[key for key in examples[0] if key != "metadata"])
    if expected:
        say()
        say(
            f"To expect with {expected['identity']} as the identity"
            if expected["identity"]
            else "To expect with one identity; topics give more",
            "bold",
        )
        print_record(
            {
                "nodes": f"{expected['nodes']:,}, of which {expected['senses']:,} are senses",
                "edges": f"about {expected['relationships']:,}",
                "memory": readable_size(expected["memory"]),
                "disk": readable_size(expected["disk"]),
                "load": f"{readable_time(expected['load_seconds'])} over Bolt, on two cores",
            }
        )


def _opening(text: str) -> str:
    words = " ".join(text[:400].split())
    return words if len(words) <= 70 else words[:69] + "…"
