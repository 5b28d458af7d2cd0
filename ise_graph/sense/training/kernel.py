"""One visit to a block: draw edges and negatives, and step on them a batch at a time."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from ise_graph.runtime.compiling import compiled
from ise_graph.sense.training import layout, simd
from ise_graph.sense.training.layout import BATCH, mix
from ise_graph.sense.training.simd import address, prefetch, read_float32, read_uint32, step

_RING = 4  # batches in flight: one drawn, one being fetched, one stepped on, and one to make it even
_ENTRY_BYTES = 12
_HALF = np.uint64(32)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

register_jitable(mix)


@cache
def native_lanes() -> int:
    """How many floats a register holds, on the CPU that numba compiles for."""
    features = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    return 16 if "+avx512f" in (get_host_cpu_features() if features is None else features) else 8


@cache
def visitor(negative: int, lanes: int) -> Callable[..., tuple[float, int]]:
    """The kernel for this many negatives. It serves every vector size.

    ``to_contexts`` and ``to_identities`` each hold the partners' ``layout.aligned`` vectors, the table of
    edges to them, their weights against negatives, and how many edges to draw. Every ``loss_stride``-th
    batch is scored: the kernel returns their summed loss, and the number of their samples.
    """

    def visit(
        senses: Any,
        noise: Any,
        to_contexts: Any,
        to_identities: Any,
        rate: float,
        contexts_learn: bool,
        seed: int,
        loss_stride: int,
    ) -> tuple[float, int]:
        contexts, context_table, context_weights, context_samples = to_contexts
        identities, identity_table, identity_weights, identity_samples = to_identities
        samples, row_bytes = context_samples + identity_samples, senses.strides[0]
        entries = np.empty((_RING, BATCH + negative), np.int64)
        coins = np.empty((_RING, BATCH + negative), np.int64)
        splits = np.empty(_RING, np.int64)
        rows = np.empty((_RING, 2 * BATCH + negative), np.int64)
        rates = np.empty((_RING, 3 * BATCH), np.float32)
        scores = np.empty((1 + negative, BATCH), np.float32)
        state, drawn, loss, scored, next_scored = np.uint64(seed), 0, 0.0, 0, seed % loss_stride

        for batch in range(-2, (samples + BATCH - 1) // BATCH):
            # Draw table entries two batches ahead. The first `split` edges are sense-context edges.
            slot = (batch + 2) % _RING
            due = min((batch + 3) * BATCH, samples) * context_samples // samples
            split = due - drawn if identity_samples else BATCH
            splits[slot], drawn = split, due
            for index in range(BATCH + negative):
                if index >= BATCH:
                    table, length = address(noise), len(noise)
                elif index < split:
                    table, length = address(context_table), len(context_table)
                else:
                    table, length = address(identity_table), len(identity_table)
                state += _GOLDEN
                random = mix(state)
                entry = table + _ENTRY_BYTES * np.int64((random >> _HALF) * np.uint64(length) >> _HALF)
                entries[slot, index], coins[slot, index] = entry, np.uint32(random)
                prefetch(entry)
                prefetch(entry + _ENTRY_BYTES - 1)
            if batch == -2:
                continue

            # Look up rows one batch ahead. Edges beyond the last sample get the rate 0.
            ahead = (batch + 1) % _RING
            split, live = splits[ahead], samples - (batch + 1) * BATCH
            for index in range(BATCH + negative):
                entry = entries[ahead, index]
                edge = read_uint32(entry + 4 + 4 * (coins[ahead, index] >= read_uint32(entry)))
                sense, partner = address(senses) + (edge >> 16) * row_bytes, edge & 0xFFFF
                if index >= BATCH:
                    rows[ahead, BATCH + index] = sense
                    continue
                if index < split:
                    partners, weights = address(contexts), address(context_weights)
                else:
                    partners, weights = address(identities), address(identity_weights)
                edge_rate = np.float32(rate if index < live else 0.0)
                rows[ahead, index], rows[ahead, BATCH + index] = sense, partners + partner * row_bytes
                rates[ahead, index] = edge_rate
                rates[ahead, BATCH + index] = edge_rate * read_float32(weights + 4 * partner)
                rates[ahead, 2 * BATCH + index] = contexts_learn | (index >= split)
            if batch == -1:
                continue

            now = batch % _RING
            current, upcoming = address(rows) + now * rows.strides[0], address(rows) + ahead * rows.strides[0]
            step(
                negative,
                lanes,
                current,
                upcoming,
                row_bytes,
                address(rates) + now * rates.strides[0],
                address(scores),
            )

            if batch == next_scored:
                next_scored += loss_stride
                for index in range(min(BATCH, samples - batch * BATCH)):
                    scored += 1
                    loss += _softplus(-scores[0, index])
                    for k in range(1, 1 + negative):
                        loss += _softplus(scores[k, index]) * rates[now, BATCH + index] / rates[now, index]
        return loss, scored

    return compiled(visit, simd, layout, negative, lanes)


@register_jitable
def _softplus(x: float) -> float:
    return max(x, 0.0) + np.log1p(np.exp(-abs(x)))
