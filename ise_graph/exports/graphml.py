"""The typed graph as GraphML, written as a stream: networkx would need a kilobyte of memory an edge."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.sense.network import Network

_MANY_EDGES = 2_000_000
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="word" for="node" attr.name="word" attr.type="string"/>
<key id="identity" for="node" attr.name="identity" attr.type="string"/>
<key id="meaning" for="node" attr.name="meaning" attr.type="long"/>
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="count" for="node" attr.name="count" attr.type="long"/>
<key id="type" for="edge" attr.name="type" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">
"""


def write_graphml(
    network: Network, file: Path, min_count: int, min_weight: float, meanings: pd.DataFrame | None = None
) -> None:
    """Senses, words and meanings seen ``min_count`` times, and co-occurrences of ``min_weight``, or more."""
    names = network.vocabulary
    senses, words = np.flatnonzero(names.sense_counts >= min_count), names.word_counts >= min_count
    if not len(senses):
        raise InputError(
            f"None of the senses occurs {min_count:,} times or more. Lower {option('min_count')}."
        )
    written = 0
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(_HEAD)
        for row, (name, count) in enumerate(zip(names.identities, names.identity_counts, strict=True)):
            stream.write(_node(f"i{row}", "Identity", count, label=name, identity=name))
        for row in np.flatnonzero(words).tolist():
            word = names.words[row]
            stream.write(_node(f"w{row}", "Word", names.word_counts[row], label=word, word=word))
        for row, (word, name, count) in zip(
            senses.tolist(), names.table(senses).itertuples(index=False), strict=True
        ):
            stream.write(
                _node(f"s{row}", "IdentityWord", count, label=f"{word}|{name}", word=word, identity=name)
            )
        with progress.task("Writing edges", total=len(senses)) as task:
            for row in senses.tolist():
                edges = [
                    _edge(f"s{row}", f"w{word}", "CO_OCCURS", weight)
                    for word, weight in _row(network.sense_context, row)
                    if weight >= min_weight and words[word]
                ]
                edges += [
                    _edge(f"s{row}", f"i{to}", "HAS_IDENTITY", weight)
                    for to, weight in _row(network.sense_identity, row)
                ]
                # It stands for the same word, not a neighbor, so it weighs what the sense counts.
                edges.append(
                    _edge(f"s{row}", f"w{names.sense_words[row]}", "SENSE_OF", names.sense_counts[row])
                )
                stream.writelines(edges)
                written += len(edges)
                task.advance()
        if meanings is not None:
            stream.writelines(_meanings(network, meanings[meanings["count"] >= min_count], min_count))
        stream.write("</graph>\n</graphml>\n")
    if written > _MANY_EDGES:
        progress.log.warning(
            f"The file has {written:,} edges, more than most graph viewers open. {option('min_count')} and "
            f"{option('min_weight')} make it smaller."
        )


def _meanings(network: Network, meanings: pd.DataFrame, min_count: int) -> Iterator[str]:
    names = network.vocabulary
    senses = {
        (word, name): row
        for row, (word, name, count) in enumerate(names.table().itertuples(index=False))
        if count >= min_count
    }
    for row, own in enumerate(meanings.to_dict("records")):
        word, number, name = own["word"], str(own["meaning"]), str(own["name"])
        if word in names.word_index and names.word_counts[names.word_index[word]] >= min_count:
            label = f"{word}#{number} {name}"
            yield _node(f"m{row}", "Meaning", own["count"], label=label, word=word, meaning=number, name=name)
            yield _edge(f"m{row}", f"w{names.word_index[word]}", "MEANING_OF", own["count"])
            for identity, count in own["identities"].items():
                if (word, identity) in senses:
                    yield _edge(f"s{senses[word, identity]}", f"m{row}", "EXPRESSES", count)


def _row(edges: csr_array, row: int) -> Iterator[tuple[int, float]]:
    span = slice(edges.indptr[row], edges.indptr[row + 1])
    return zip(edges.indices[span].tolist(), edges.data[span].tolist(), strict=True)


def _node(key: str, kind: str, count: int, **names: str) -> str:
    data = "".join(f'<data key="{field}">{_text(name)}</data>' for field, name in names.items())
    return f'<node id="{key}"><data key="kind">{kind}</data>{data}<data key="count">{count}</data></node>\n'


def _edge(source: str, target: str, kind: str, weight: float) -> str:
    return (
        f'<edge source="{source}" target="{target}">'
        f'<data key="type">{kind}</data><data key="weight">{weight}</data></edge>\n'
    )


def _text(name: str) -> str:
    # A parser would read a bare carriage return as a line feed.
    return escape(_ILLEGAL_IN_XML.sub("\ufffd", name), {"\r": "&#13;"})
