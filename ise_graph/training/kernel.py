"""One visit to a block: draw edges and negatives, and step on them a batch at a time."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from ise_graph.training.compiling import compiled
from ise_graph.training.simd import BATCH, prefetch, read_uint32, step

_RING = 4  # batches in flight: one drawn, one looked up, one being fetched, one stepped on
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@register_jitable
def mix(state: Any) -> Any:
    """splitmix64's output function, for a uint64 or an array of them."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@cache
def native_lanes() -> int:
    """How many floats a register holds, on the CPU that numba compiles for."""
    features = numba.config.CPU_FEATURES
    return 16 if "+avx512f" in (get_host_cpu_features() if features is None else features) else 8


@cache
def visitor(negative: int, lanes: int) -> Callable[..., tuple[float, int]]:
    """The kernel for this many negatives. It serves every vector size.

    It takes three matrices from ``layout.aligned``, three tables from ``tables.Tables``, and a
    ``schedule.Visit``'s numbers. It returns the summed loss of the samples it scored, and their number.
    """
    size = 2 * BATCH + negative

    def visit(
        senses: Any,
        contexts: Any,
        identities: Any,
        context_table: Any,
        identity_table: Any,
        noise_table: Any,
        context_samples: int,
        identity_samples: int,
        rate: float,
        noise_weight: float,
        seed: int,
        loss_stride: int,
    ) -> tuple[float, int]:
        samples, row_bytes = context_samples + identity_samples, senses.strides[0]
        first_sense = np.int64(senses.ctypes.data)
        first_context, first_identity = np.int64(contexts.ctypes.data), np.int64(identities.ctypes.data)
        context_entries, identity_entries = (
            np.int64(context_table.ctypes.data),
            np.int64(identity_table.ctypes.data),
        )
        noise_entries = np.int64(noise_table.ctypes.data)
        entries = np.empty((_RING, BATCH + negative), np.int64)
        coins = np.empty((_RING, BATCH + negative), np.int64)
        splits = np.empty(_RING, np.int64)
        rows = np.empty((_RING, size), np.int64)
        rates = np.empty(2 * BATCH, np.float32)
        scores = np.empty((1 + negative, BATCH), np.float32)
        state, drawn, loss, scored = np.uint64(seed), 0, 0.0, 0
        next_scored = seed % loss_stride

        for batch in range(-2, (samples + BATCH - 1) // BATCH):
            # Draw table entries two batches ahead. The first `split` edges are sense-context edges.
            slot = (batch + 2) % _RING
            due = min((batch + 3) * BATCH, samples) * context_samples // samples
            split = due - drawn if identity_samples else BATCH
            splits[slot], drawn = split, due
            for index in range(BATCH + negative):
                if index >= BATCH:
                    table, length = noise_entries, len(noise_table)
                elif index < split:
                    table, length = context_entries, len(context_table)
                else:
                    table, length = identity_entries, len(identity_table)
                state += _GOLDEN
                random = mix(state)
                entry = table + 12 * np.int64(
                    ((random >> np.uint64(32)) * np.uint64(length)) >> np.uint64(32)
                )
                entries[slot, index], coins[slot, index] = entry, np.uint32(random)
                prefetch(entry)
                prefetch(entry + 8)
            if batch == -2:
                continue

            # Look up rows one batch ahead.
            slot = (batch + 1) % _RING
            split = splits[slot]
            for index in range(BATCH + negative):
                entry = entries[slot, index]
                edge = read_uint32(entry + 4 + 4 * (coins[slot, index] >= read_uint32(entry)))
                sense = first_sense + (edge >> 16) * row_bytes
                if index >= BATCH:
                    rows[slot, BATCH + index] = sense
                else:
                    first = first_context if index < split else first_identity
                    rows[slot, index], rows[slot, BATCH + index] = sense, first + (edge & 0xFFFF) * row_bytes
            if batch == -1:
                continue

            live = min(BATCH, samples - batch * BATCH)
            if batch == 0 or live < BATCH:
                for index in range(BATCH):
                    rates[index] = rate if index < live else 0.0
                    rates[BATCH + index] = rates[index] * noise_weight
            first_row = np.int64(rows.ctypes.data)
            current, upcoming = first_row + batch % _RING * size * 8, first_row + slot * size * 8
            step(negative, lanes, current, upcoming, row_bytes, rates.ctypes.data, scores.ctypes.data)

            if batch == next_scored:
                next_scored += loss_stride
                scored += live
                for k in range(1 + negative):
                    for index in range(live):
                        wrong = scores[k, index] if k else -scores[k, index]
                        softplus = max(wrong, 0.0) + np.log1p(np.exp(-abs(wrong)))
                        loss += softplus * noise_weight if k else softplus
        return loss, scored

    return compiled(visit, f"{negative}x{lanes}")
