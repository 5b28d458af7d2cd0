"""Choose the format, and check that the options suit it."""

import dataclasses
from pathlib import Path

from ise_graph.exports import vectors as writers
from ise_graph.exports.graphml import write_graphml
from ise_graph.exports.tables import arrow
from ise_graph.graph.graph import Graph, stored_of
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing, require_count
from ise_graph.runtime.files import StrPath, check_target, new_files, new_path
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.network import Network
from ise_graph.store.access import consistently

_FILE_WRITERS = {
    "word2vec": writers.write_word2vec,
    "word2vec-binary": writers.write_word2vec_binary,
    "parquet": writers.write_parquet,
    "csv": writers.write_spreadsheet,
}
_FOLDERS = ("projector", "model")
FORMATS = (*_FILE_WRITERS, "graphml", *_FOLDERS)
_SUFFIXES = {
    ".txt": "word2vec",
    ".vec": "word2vec",
    ".bin": "word2vec-binary",
    ".parquet": "parquet",
    ".csv": "csv",
    ".graphml": "graphml",
}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


def export(
    source: Graph | Embedding | MeaningEmbedding | Network,
    path: StrPath,
    *,
    format: str | None = None,
    vectors: str = "senses",
    min_count: int = 1,
    min_weight: float = 0,
    replace: bool = False,
) -> None:
    """Write vectors, or a network as GraphML, for another tool. A Graph gives either, with its meanings.

    ``format`` is "word2vec", "word2vec-binary", "parquet", "csv", "graphml", or one of the folders
    "projector" and "model"; by default the extension decides. ``vectors`` is "senses", "contexts",
    "identities" or "meanings". What is rarer than ``min_count`` is left out, as are co-occurrences below
    ``min_weight``.
    """
    format = check_export(path, format, vectors, min_count, min_weight, replace)
    meanings = None
    if isinstance(source, Graph) and format == "graphml":
        graph = source
        source, meanings = consistently(stored_of(graph), lambda _: (graph.export(), graph.stored_meanings()))
    elif isinstance(source, Graph) and format == "model":
        source = _to_pass_on(source)
    elif isinstance(source, Graph):
        source = source.meaning_embedding() if vectors == "meanings" else source.embedding()
    if format == "graphml" and isinstance(source, Network):
        with new_path(path, replace) as file:
            write_graphml(source, file, min_count, min_weight, meanings)
    elif format == "model" and isinstance(source, Embedding):
        source.save(path)
    elif format in ("graphml", "model") or not isinstance(source, Embedding | MeaningEmbedding):
        needed = "a Network (graph.export())" if format == "graphml" else "an Embedding (graph.embedding())"
        raise InputError(f"The {format} format is written from {needed}, not from {type(source).__name__}.")
    elif format == "projector":
        with new_files(path, replace, writers.PROJECTOR_FILES) as folder:
            writers.write_projector(writers.Vectors.of(source, vectors, min_count), folder)
    else:
        with new_path(path, replace) as file:
            _FILE_WRITERS[format](writers.Vectors.of(source, vectors, min_count), file)


def _to_pass_on(graph: Graph) -> Embedding:
    """A model holds its tokenizer, whose phrases may have been learned from documents that are gone."""
    embedding = graph.embedding()
    if stored_of(graph).record.digest:
        return embedding
    settings, words = embedding.settings, embedding.vocabulary.word_index
    phrases = frozenset(phrase for phrase in settings.tokenizer.phrases if phrase.replace(" ", "_") in words)
    tokenizer = dataclasses.replace(settings.tokenizer, phrases=phrases)
    return dataclasses.replace(embedding, settings=dataclasses.replace(settings, tokenizer=tokenizer))


def check_export(
    path: StrPath, format: str | None, vectors: str, min_count: int, min_weight: float, replace: bool
) -> str:
    """Refuse what cannot be written, before anything is fetched, and return the format."""
    require_count("min_count", min_count)
    suffix = Path(path).suffix.lower()
    if suffix in _COMPRESSED:
        raise InputError(
            f"Exports are not compressed. Leave {suffix!r} off the path, and compress the result."
        )
    format = format or _SUFFIXES.get(suffix)
    if format is None:
        raise InputError(
            f"{path} does not say which format to write. End it in one of {listing(_SUFFIXES)}, or give "
            f"{option('format')}: {listing(FORMATS)}."
        )
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of {listing(FORMATS)}.")
    unused = {
        "vectors": vectors != "senses" and format in ("graphml", "model"),
        "min_count": min_count != 1 and format == "model",
        "min_weight": min_weight != 0 and format != "graphml",
    }
    for name, given in unused.items():
        if given:
            raise InputError(f"{option(name)} does not apply to the {format} format. Leave it out.")
    if format == "parquet":
        arrow()
    check_target(path, replace, folder=format in _FOLDERS)
    return format
