"""The one pass: a vector for each mention, from passages that are each encoded once."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions
from ise_graph.meaning.cache import Cache, open_cache
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.meaning.encoders.model import PIECE, SIZE
from ise_graph.meaning.passages import LONGEST, clean, cut, inked, is_language
from ise_graph.meaning.word_vectors import surroundings
from ise_graph.runtime import progress
from ise_graph.runtime.spreading import current_cluster, spread

_AT_ONCE = 10_000  # tokens to encode, roughly, in one task
_PASSAGE = 20  # tokens, roughly


class _Part(NamedTuple):
    """Some mentions and their passages. Places count the documents' characters that are no spaces."""

    mentions: slice
    spans: NDArray[np.intp]
    passages: list[str]
    firsts: list[int]
    known: dict[str, bytes]

    @property
    def missing(self) -> list[str]:
        return [passage for passage in dict.fromkeys(self.passages) if passage not in self.known]


def read(mentions: Mentions, encoder: Encoder) -> NDArray[np.int8]:
    """Each mention's direction in 8 bits, or zeros if it stands in what is no language.

    The mentions may be of any words, in the order of the corpus.
    """
    vectors = np.zeros((len(mentions), SIZE), np.int8)
    if encoder.runtime == "corpus":
        for some in _slices(mentions):
            vectors[some] = _rounded(surroundings(mentions.select(some)))
        return vectors
    waiting: deque[_Part] = deque()
    # BLAS's own threads would spin beside ours, and take nearly half of the time.
    with (
        open_cache(repr(encoder)) as cache,
        progress.task("Reading mentions", total=len(mentions)) as task,
        threadpool_limits(1),
    ):

        def tasks() -> Iterator[list[str]]:
            for part in _slices(mentions):
                waiting.append(_prepared(mentions, part, cache))
                yield waiting[-1].missing

        for encoded in (spread if current_cluster() else _in_threads)(encoder.encode, tasks()):
            part = waiting.popleft()
            cache.put(new := dict(zip(part.missing, encoded, strict=True)))
            vectors[part.mentions] = _rounded(_pooled(part, part.known | new))
            task.advance(len(part.spans))
    return vectors


def _slices(mentions: Mentions) -> Iterator[slice]:
    tasks = np.diff(mentions.positions, prepend=0).clip(1, _PASSAGE).cumsum() // _AT_ONCE
    return starmap(slice, pairwise([*np.flatnonzero(np.diff(tasks, prepend=-1)).tolist(), len(mentions)]))


def _prepared(mentions: Mentions, part: slice, cache: Cache) -> _Part:
    corpus, rows = mentions.corpus, mentions.rows[part]
    spans = np.column_stack([mentions.starts[part], mentions.ends[part]])
    passages, firsts, before = [], [], 0
    for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(rows)) + 1):
        text = clean(corpus.tokenizer.readable(corpus.documents[rows[own[0]]].text))
        bounds, ink = cut(text), inked(text)
        for at in (
            np.unique(np.searchsorted(bounds[:-1], spans[own, 0], "right") - 1).tolist() if text else ()
        ):
            if is_language(passage := " ".join(text[bounds[at] : bounds[at + 1]].split())):
                passages.append(passage)
                firsts.append(before + ink[bounds[at]])
        spans[own] = before + ink.take(spans[own], mode="clip")
        before += ink[-1]
    return _Part(part, spans, passages, firsts, cache.get(passages))


def _pooled(part: _Part, encoded: dict[str, bytes]) -> NDArray[np.float32]:
    """The sum of the pieces that each mention overlaps."""
    blobs = [encoded[passage] for passage in part.passages]
    pieces = np.frombuffer(b"".join(blobs), PIECE)
    firsts = np.repeat(np.array(part.firsts, np.intp), [len(blob) // PIECE.itemsize for blob in blobs])
    starts, ends = part.spans.T
    lows = np.searchsorted(firsts + pieces["end"], starts, "right")
    highs = np.where(ends > starts, np.searchsorted(firsts + pieces["start"], ends), 0)
    sums = np.zeros((len(lows), SIZE), np.float32)
    for step in range((highs - lows).max()):
        some = pieces[lows[inside := lows + step < highs] + step]
        sums[inside] += some["vector"] * some["scale"].astype(np.float32)[:, None]
    return sums


def _rounded(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-20))).astype(np.int8)


def _in_threads(
    encode: Callable[[list[str]], list[bytes]], tasks: Iterable[list[str]]
) -> Iterator[list[bytes]]:
    """An ordered map that keeps every core busy while this thread cuts and pools."""
    from joblib import cpu_count

    pool, running = ThreadPoolExecutor(threads := cpu_count()), deque[Future[list[bytes]]]()
    try:
        for passages in tasks:
            running.append(pool.submit(encode, passages))
            if len(running) > threads + 1:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def estimate_seconds(corpus: Corpus, mentions: int, encoder: Encoder) -> float:
    """Roughly how long so many mentions take to read, from the time that a little of the text takes here."""
    if encoder.runtime == "corpus" or not mentions:
        return 0.0
    from joblib import cpu_count

    texts = [clean(d.text[: 4 * LONGEST]) for d in corpus.documents[:: len(corpus) // 16 + 1]]
    passages = [" ".join(text[low:high].split()) for text in texts for low, high in pairwise(cut(text))]
    encoder.encode(passages[:1])  # loads the model
    started, characters = time.thread_time(), sum(len(document.text) for document in corpus.documents)
    with threadpool_limits(1):
        encoder.encode(list(filter(is_language, passages)))
    scale = characters / max(sum(map(len, texts)), 1)
    # Mentions fall into passages as if at random, and a passage is encoded once.
    reached = -np.expm1(-mentions / max(scale * len(passages), 1))
    return float((time.thread_time() - started) * scale * reached / cpu_count())
