"""The method's two bipartite networks, counted exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.options.base import takes
from ise_graph.options.training import Counting
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.kinds import require_kind
from ise_graph.runtime.spreading import spread
from ise_graph.sense.network.fingerprints import fingerprint, hash_rows
from ise_graph.sense.network.vocabulary import Vocabulary

_PAIRS_PER_BLOCK = 4_000_000
_Piece = tuple[NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """``sense_context`` is senses x words and ``sense_identity`` is senses x identities.

    ``vocabulary`` labels the rows and columns. Indices are sorted, with no duplicates. Weights
    are float32, or float64 where that would round a count.
    """

    vocabulary: Vocabulary
    sense_context: csr_array
    sense_identity: csr_array
    settings: Settings

    def __post_init__(self) -> None:
        names = self.vocabulary
        expected = ((len(names), len(names.words)), (len(names), len(names.identities)))
        shapes = (self.sense_context.shape, self.sense_identity.shape)
        if shapes != expected:
            raise InputError(f"The networks have shapes {shapes}, but their vocabulary needs {expected}.")

    def __repr__(self) -> str:
        return f"<Network: {len(self.vocabulary):,} senses, {self.sense_context.nnz:,} sense-context edges>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and self.vocabulary == other.vocabulary
            and self.settings == other.settings
            and (self.sense_context != other.sense_context).nnz == 0
            and (self.sense_identity != other.sense_identity).nnz == 0
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that training reads: equal networks have equal fingerprints."""
        return fingerprint(self.vocabulary, self.sense_identity, hash_rows(self.sense_context))


@takes(Counting)
def build_network(labeled: LabeledCorpus, **options: Any) -> Network:
    """Join each sense to the words within ``window`` tokens of it, and to its identity.

    Words seen fewer than ``min_count`` times are removed before windows are taken, as in word2vec.
    Sense-context edges lighter than ``min_edge_weight`` are left out, with a notice.
    """
    require_kind("build_network", labeled, LabeledCorpus)
    settings = Settings.of(labeled, **vars(Counting(**options)))
    vocabulary, token_senses = index_senses(labeled, settings.min_count)
    contexts = count_contexts(
        vocabulary, token_senses, labeled.corpus.offsets, settings.window, settings.min_edge_weight
    )
    return Network(vocabulary, contexts, identity_edges(vocabulary), settings)


def index_senses(labeled: LabeledCorpus, min_count: int) -> tuple[Vocabulary, NDArray[np.int32]]:
    """The vocabulary, and each token's sense in it (-1 where the word is too rare)."""
    corpus = labeled.corpus
    counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
    if not (counts >= min_count).any():
        raise InputError(
            f"No word is left: the {len(corpus):,} documents hold {len(corpus.tokens):,} tokens after stop "
            f"words, and no word occurs {min_count} or more times. Check the text column ({option('text')}), "
            f"lower {option('min_count')}, or keep stop words ({option('stop_words', 'none')})."
        )
    words, word_rows = _sorted_names(corpus.words, counts >= min_count)
    kept = word_rows[corpus.tokens] >= 0
    token_words, token_identities = word_rows[corpus.tokens[kept]], labeled.token_identities[kept]
    used = np.bincount(token_identities, minlength=len(labeled.identities)) > 0
    identities, identity_rows = _sorted_names(labeled.identities, used)
    keys = token_words.astype(np.int64) * len(identities) + identity_rows[token_identities]
    senses, sense_counts = np.unique(keys, return_counts=True)
    token_senses = np.full(len(corpus.tokens), -1, np.int32)
    token_senses[kept] = np.searchsorted(senses, keys)
    word_counts = np.bincount(token_words, minlength=len(words))
    sense_words, sense_identities = (part.astype(np.int32) for part in np.divmod(senses, len(identities)))
    vocabulary = Vocabulary(words, word_counts, identities, sense_words, sense_identities, sense_counts)
    return vocabulary, token_senses


def identity_edges(vocabulary: Vocabulary) -> csr_array:
    rows = np.arange(len(vocabulary) + 1, dtype=np.int32)
    return csr_array(
        (as_weights(vocabulary.sense_counts), vocabulary.sense_identities.copy(), rows),
        shape=(len(vocabulary), len(vocabulary.identities)),
    )


def count_contexts(
    vocabulary: Vocabulary,
    token_senses: NDArray[np.int32],
    offsets: NDArray[np.int64],
    window: int,
    min_edge_weight: int = 1,
    token_words: NDArray[np.int32] | None = None,
) -> csr_array:
    """The sense-context network of documents given as senses.

    Tokens of sense -1 are skipped, unless ``token_words`` gives them a word: then they are contexts only.
    """
    degrees, columns, weights = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
    with progress.task("Counting contexts", total=len(vocabulary)) as task:
        for block in context_blocks(vocabulary, token_senses, offsets, window, min_edge_weight, token_words):
            degrees.append(np.diff(block.indptr))
            columns.append(block.indices)
            weights.append(block.data)
            task.advance(block.shape[0])
    # Rebinding frees each list of blocks before the next is copied.
    columns = [np.concatenate(columns)]
    weights = [np.concatenate(weights)]
    return as_csr(weights[0], columns[0], np.cumsum(np.concatenate(degrees)), len(vocabulary.words))


def context_blocks(
    vocabulary: Vocabulary,
    token_senses: NDArray[np.int32],
    offsets: NDArray[np.int64],
    window: int,
    min_edge_weight: int = 1,
    token_words: NDArray[np.int32] | None = None,
) -> Iterator[csr_array]:
    """The sense-context network as consecutive blocks of rows, each counted in bounded memory."""
    kept = np.flatnonzero((token_senses if token_words is None else token_words) >= 0)
    senses, starts = token_senses[kept], np.searchsorted(kept, offsets)
    lengths = np.diff(starts)
    window = max(1, min(window, int(lengths.max(initial=0)) - 1))
    # A gap of `window` blanks around each document keeps every window inside it.
    places = np.arange(len(senses)) + np.repeat(np.arange(1, len(starts)) * window, lengths)
    blank = len(vocabulary.words)
    text = np.full(len(senses) + len(starts) * window, blank, np.int32)
    if token_words is None:
        text[places] = vocabulary.sense_words[senses]
    else:
        text[places] = token_words[kept]
        places, senses = places[senses >= 0], senses[senses >= 0]
    places = places[np.argsort(senses, kind="stable")]
    counts = np.bincount(senses, minlength=len(vocabulary))
    del kept, senses

    steps = np.concatenate([np.arange(-window, 0), np.arange(1, window + 1)])
    pieces = _pieces(places, counts, _PAIRS_PER_BLOCK // len(steps))
    counted, pruned = np.zeros((2, 2), np.int64)  # edges, and their weight
    for block in spread(partial(_count_block, text, steps, blank), pieces):
        if min_edge_weight > 1:
            light = block.data < min_edge_weight
            counted += (block.nnz, block.data.sum(dtype=np.int64))
            pruned += (light.sum(), block.data[light].sum(dtype=np.int64))
            block = block.multiply(block >= min_edge_weight)
        yield block
    if pruned[0]:
        progress.log.warning(
            f"Left out {pruned[0]:,} of {counted[0]:,} edges ({pruned[1] / counted[1]:.0%} of the weight) "
            f"as lighter than {min_edge_weight}."
        )


def _pieces(places: NDArray[np.int64], counts: NDArray[np.int64], size: int) -> Iterator[_Piece]:
    """Runs of senses with about ``size`` tokens in all: where their tokens are, and how many each has."""
    ends, first = np.concatenate([[0], np.cumsum(counts)]), 0
    while first < len(counts):
        last = max(first + 1, int(np.searchsorted(ends, ends[first] + size, side="right")) - 1)
        yield places[ends[first] : ends[last]], counts[first:last]
        first = last


def _count_block(text: NDArray[np.int32], steps: NDArray[np.int64], blank: int, piece: _Piece) -> csr_array:
    places, counts = piece
    rows = np.repeat(np.arange(len(counts)), counts)
    contexts = text[places[:, None] + steps]
    pairs, weights = np.unique(((rows[:, None] << 32) | contexts)[contexts != blank], return_counts=True)
    indptr = np.searchsorted(pairs, np.arange(len(counts) + 1) << 32)
    return as_csr(as_weights(weights), (pairs & 0xFFFFFFFF).astype(np.int32), indptr, blank)


def as_weights(values: NDArray[np.number]) -> NDArray[np.floating]:
    """float32 holds every count up to 2**24 exactly."""
    return values.astype(np.float32 if values.max(initial=0) <= 2**24 else np.float64, copy=False)


def as_csr(
    weights: NDArray[np.floating], columns: NDArray[np.int32], indptr: NDArray[np.integer], width: int
) -> csr_array:
    """Wrap arrays without a copy: scipy would widen ``columns`` to match a 64-bit ``indptr``."""
    indptr = indptr.astype(np.int32 if indptr[-1] < 2**31 else np.int64, copy=False)
    return csr_array((weights, columns, indptr), shape=(len(indptr) - 1, width))


def _sorted_names(names: Sequence[str], keep: NDArray[np.bool_]) -> tuple[list[str], NDArray[np.int32]]:
    """The kept names in order, and each old row's new one (-1 if not kept)."""
    order = sorted(np.flatnonzero(keep).tolist(), key=names.__getitem__)
    rows = np.full(len(names), -1, np.int32)
    rows[order] = np.arange(len(order))
    return [names[row] for row in order], rows
