"""What a corpus will cost, estimated in a moment before the work begins."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities.labels import by_category
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ResourceError
from ise_graph.runtime.machine import MB, readable_size, readable_time, total_memory
from ise_graph.runtime.progress import log
from ise_graph.runtime.spreading import current_cluster
from ise_graph.server.memory import heap_size
from ise_graph.store.counting import HEAVY, Tokens

_SAMPLED_PAIRS = 3_000_000

# Rough figures. benchmarks/speed.py prints the estimate beside a real job.
_BASE_MEMORY = 400 * MB
_MEMORY_PER_EDGE = 26
_MEMORY_PER_TOKEN = 30
_VECTOR_COPIES_IN_MEMORY = 4
_DISK_PER_RELATIONSHIP = 80
_DISK_PER_NODE = 400
_DISK_PER_TOKEN = 30
_DISK_PER_VECTOR_BYTE = 10  # two slots, a plain copy, two snapshots, the indexes and the transaction log
_BOLT_RELATIONSHIPS_A_SECOND = 45_000
_BOLT_NODES_A_SECOND = 8_000  # senses and words, with the documents that come with them
_IMPORTED_RELATIONSHIPS_A_SECOND = 250_000
_IMPORT_FIXED_SECONDS = 14  # the importer's start, and the server's stop and start
_WORTH_SAVING_SECONDS = 30


@dataclass(frozen=True)
class Estimate:
    """``edges`` joins senses to contexts; ``relationships`` counts every kind that is stored, and
    ``compact_relationships`` those of a compact graph. Sizes are in bytes.

    ``memory`` is the client's peak in the whole job. The times are for two cores: ``load_seconds``
    and ``compact_seconds`` through Bolt, and ``import_seconds`` into a local store that holds nothing.
    """

    tokens: int
    words: int
    senses: int
    edges: int
    relationships: int
    memory: int
    disk: int
    load_seconds: float
    import_seconds: float
    compact_relationships: int
    compact_seconds: float


def estimate(
    corpus: Corpus | LabeledCorpus,
    *,
    window: int | None = None,
    min_count: int | None = None,
    min_edge_weight: int = 1,
    vector_size: int | None = None,
    compact: bool = False,
) -> Estimate:
    """A plain corpus is taken by its labels. The edges of a small corpus are counted exactly."""
    labeled = by_category(corpus) if isinstance(corpus, Corpus) else corpus
    tokens = Tokens.of(labeled, Settings.of(labeled, window, min_count, min_edge_weight))
    return estimate_of(labeled, tokens, vector_size, compact)


def estimate_of(labeled: LabeledCorpus, counted: Tokens, vector_size: int | None, compact: bool) -> Estimate:
    (edges, heavy, mentions), names, settings = _sample(counted), counted.vocabulary, counted.settings
    senses, words, tokens = len(names), len(names.words), int(names.sense_counts.sum())
    compact_relationships = heavy + mentions + 2 * senses
    relationships = compact_relationships + (0 if compact else edges - heavy)
    node_seconds = (senses + words) / _BOLT_NODES_A_SECOND
    text = sum(len(document.text) for document in labeled.corpus.documents)
    vectors = 4 * (senses + words) * (vector_size or get_preset(settings.preset).vector_size)
    memory = _BASE_MEMORY + (0 if current_cluster() else _MEMORY_PER_EDGE * edges)  # or its workers hold them
    graph = _DISK_PER_RELATIONSHIP * relationships + _DISK_PER_NODE * (senses + words + len(labeled))
    return Estimate(
        tokens=tokens,
        words=words,
        senses=senses,
        edges=edges,
        relationships=relationships,
        memory=memory + _MEMORY_PER_TOKEN * tokens + _VECTOR_COPIES_IN_MEMORY * vectors + text,
        disk=graph + _DISK_PER_TOKEN * tokens + _DISK_PER_VECTOR_BYTE * vectors + text,
        load_seconds=node_seconds + relationships / _BOLT_RELATIONSHIPS_A_SECOND,
        import_seconds=_IMPORT_FIXED_SECONDS + relationships / _IMPORTED_RELATIONSHIPS_A_SECOND,
        compact_relationships=compact_relationships,
        compact_seconds=node_seconds + compact_relationships / _BOLT_RELATIONSHIPS_A_SECOND,
    )


def offer_compact(job: Estimate) -> None:
    """Before a load through Bolt that would take noticeably less as a compact graph."""
    if job.load_seconds - job.compact_seconds > _WORTH_SAVING_SECONDS:
        log.warning(
            f"This load writes about {job.relationships:,} relationships, and takes about "
            f"{readable_time(job.load_seconds)}. With {option('compact', True)} it would write about "
            f"{job.compact_relationships:,} in {readable_time(job.compact_seconds)}, and the vectors would "
            "be the same."
        )


def require_room(job: Estimate, folder: Path | None) -> None:
    """Refuse a job that will not fit. ``folder`` is the local server's, or None for a server elsewhere."""
    if os.environ.get("ISE_SKIP_SIZE_CHECK") == "1":
        return
    memory = total_memory()
    server = 0 if folder is None else min(heap_size(), job.disk)
    size = f"about {job.edges:,} edges and {job.senses:,} senses"
    anyway = "To try all the same, set ISE_SKIP_SIZE_CHECK=1."
    if job.memory + server > memory:
        raise ResourceError(
            f"This corpus, with {size}, needs about {readable_size(job.memory + server)} of memory, and this "
            f"machine has {readable_size(memory)}. {_smaller()}. {anyway}"
        )
    if folder is not None and job.disk > (free := free_disk(folder)):
        raise ResourceError(
            f"This corpus, with {size}, needs about {readable_size(job.disk)} of disk, and {folder} has "
            f"{readable_size(free)} free. {_smaller()}; or use {option('compact', True)}, or set ISE_HOME "
            f"to a larger disk. {anyway}"
        )


def free_disk(folder: Path) -> int:
    """The folder may not be made yet."""
    return shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free


def _sample(tokens: Tokens) -> tuple[int, int, int]:
    """The edges, the heavy ones and the (sense, document) pairs, scaled up from a sample of the senses."""
    counts = tokens.vocabulary.sense_counts
    window = min(tokens.settings.window, np.diff(tokens.offsets).max())
    stride = min(-(-2 * int(window * counts.sum()) // _SAMPLED_PAIRS), max(len(counts) // 100, 1))
    # Every stride-th sense by frequency, so that each band of frequency is there in proportion.
    sample = tokens.of_senses(np.argsort(-counts, kind="stable")[stride // 2 :: stride])
    weights = np.concatenate([block.data for _, block in sample.contexts()])
    return stride * len(weights), stride * int((weights >= HEAVY).sum()), stride * sample.mentions().nnz


def _smaller() -> str:
    limits = f"{option('min_count')} or {option('min_edge_weight')}"
    return f"Raise {limits}, or use fewer documents, identities or dimensions"
