"""`ise inspect`: how files are read, and how large the job would be."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.output import json_option, print_json, print_record, print_table, say
from ise_graph.cli.reading import file_options, read_files, token_options

if TYPE_CHECKING:
    from ise_graph.text.corpus import Corpus

_SHOWN = 12


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@file_options
@token_options
@click.option("--window", type=click.IntRange(min=1), help="For the estimate. Default: the preset's.")
@click.option("--min-count", type=click.IntRange(min=1), help="For the estimate. Default: the preset's.")
@click.option("--rows", type=click.IntRange(min=0), default=5, show_default=True, help="Documents to show.")
@json_option
def inspect(
    paths: tuple[str, ...],
    window: int | None,
    min_count: int | None,
    rows: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how files are read, and how large the job would be.

    FILE may also be a folder, an archive, or - for standard input. No server is started.
    """
    corpus, reading = read_files(paths, **options)
    labels = Counter(label for document in corpus.documents for label in document.labels)
    found = {
        **reading.details,
        "chosen": {role: names for role, names in corpus.columns.items() if names},
        "documents": len(corpus),
        "unlabeled": sum(not document.labels for document in corpus.documents),
        "without_tokens": int((corpus.lengths == 0).sum()),
        "labels": dict(sorted(labels.items(), key=lambda item: (-item[1], item[0]))),
        "tags": list(corpus.tag_names),
        "language": corpus.tokenizer.language,
        "stop_words": len(corpus.tokenizer.stop_words),
        "phrases": len(corpus.tokenizer.phrases),
        "tokens": len(corpus.tokens),
        "words": len(corpus.words),
    }
    expected, examples = _estimate(corpus, window, min_count), _examples(corpus, rows)
    if as_json:
        print_json({**found, "estimate": expected, "rows": examples})
    else:
        _show(found, expected, examples)


def _estimate(corpus: "Corpus", window: int | None, min_count: int | None) -> dict[str, Any] | None:
    """For tags or labels as identities. What would stop or spoil the job is a notice here."""
    from ise_graph.identities import recognize
    from ise_graph.runtime.errors import InputError
    from ise_graph.runtime.progress import log
    from ise_graph.store.sizing import estimate

    labeled = None
    if corpus.tags is not None:
        labeled = recognize(corpus, "tags")
    elif any(document.labels for document in corpus.documents):
        labeled = recognize(corpus, "category")
    else:
        log.warning("No labels were found. Name their column with --label, or use --identity topic.")
    try:
        job = estimate(corpus if labeled is None else labeled, window=window, min_count=min_count)
    except InputError as error:
        log.warning(str(error))
        return None
    nodes = job.words + job.senses + len(corpus) + (1 if labeled is None else len(labeled.identities))
    return {"identity": None if labeled is None else labeled.kind, "nodes": nodes, **asdict(job)}


def _examples(corpus: "Corpus", rows: int) -> list[dict[str, Any]]:
    return [
        {
            "id": document.id,
            "labels": document.labels,
            "text": document.text,
            "tokens": [corpus.words[word] for word in corpus.tokens[corpus.positions([row])[:_SHOWN]]],
            "metadata": document.metadata,
        }
        for row, document in enumerate(corpus.documents[:rows])
    ]


def _show(found: dict[str, Any], expected: dict[str, Any] | None, examples: list[dict[str, Any]]) -> None:
    import pandas as pd

    from ise_graph.runtime.machine import readable_size, readable_time

    labels = found["labels"]
    commonest = ", ".join(f"{label} ({count:,})" for label, count in list(labels.items())[:_SHOWN])
    more = f" and {len(labels) - _SHOWN:,} more" if len(labels) > _SHOWN else ""
    shown = found | {"labels": commonest + more, "language": found["language"] or "not clear"}
    if "header" in found:
        shown["header"] = {True: "yes", False: "no"}.get(found["header"], found["header"])
    print_record({name: value for name, value in shown.items() if value})
    if examples:
        say()
        table = pd.DataFrame(examples).drop(columns="metadata")
        print_table(table.assign(text=table["text"].map(_opening), tokens=table["tokens"].map(" ".join)))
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
