import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from ise_graph.sense.training.kernel import native_lanes, visitor
from ise_graph.sense.training.layout import BATCH, MOST_ROWS, aligned
from ise_graph.sense.training.simd import address, step
from ise_graph.sense.training.tables import Tables
from tests.training import plain

NEGATIVE = 3
DISTINCT = np.arange(2 * BATCH + NEGATIVE)


@numba.njit
def step_on(rows, row_bytes, rates, scores):
    step(NEGATIVE, 16, address(rows), address(rows), row_bytes, address(rates), address(scores))


def stepped(vectors, batch, rate, weights=1.0):
    """The change that one batch makes to the vectors, and its scores."""
    matrix, scores = aligned(vectors), np.zeros((1 + NEGATIVE, BATCH), np.float32)
    rates = np.concatenate([np.full(BATCH, rate), np.full(BATCH, rate) * weights, np.ones(BATCH)]).astype(
        np.float32
    )
    step_on(matrix.ctypes.data + batch * matrix.strides[0], matrix.strides[0], rates, scores)
    assert not matrix[:, vectors.shape[1] :].any()
    return matrix[:, : vectors.shape[1]] - vectors, scores


def objective(vectors, batch, weights):
    senses, partners, negatives = np.split(vectors[batch], [BATCH, 2 * BATCH])
    against = np.logaddexp(0, negatives @ partners.T) * weights
    return -np.logaddexp(0, -(senses * partners).sum(axis=1)).sum() - against.sum()


def random_vectors(size, scale=1.5):
    return (np.random.default_rng(size).normal(size=(len(DISTINCT), size)) * scale / size**0.25).astype(
        np.float32
    )


@pytest.mark.parametrize("size", [1, 7, 16, 33, 100])
def test_a_step_is_the_numerical_gradient_of_the_objective(size):
    vectors, weights = random_vectors(size), np.linspace(0.5, 2, BATCH)
    change, scores = stepped(vectors, DISTINCT, 0.5, weights)
    gradient = np.zeros(vectors.shape)
    for place in np.ndindex(vectors.shape):
        nudge = np.zeros(vectors.shape)
        nudge[place] = 1e-5
        gradient[place] = (
            objective(vectors + nudge, DISTINCT, weights) - objective(vectors - nudge, DISTINCT, weights)
        ) / 2e-5
    np.testing.assert_allclose(change / 0.5, gradient, atol=1e-3)
    np.testing.assert_allclose(
        scores[0], (vectors[:BATCH] * vectors[BATCH : 2 * BATCH]).sum(axis=1), atol=1e-4
    )
    np.testing.assert_allclose(scores[1:], vectors[2 * BATCH :] @ vectors[BATCH : 2 * BATCH].T, atol=1e-4)


@given(st.integers(1, 2 * BATCH), st.integers(0, 1000))
def test_a_batch_matches_plain_steps_even_when_rows_repeat(distinct, seed):
    vectors, random, rate = random_vectors(20, scale=1), np.random.default_rng(seed), 1e-4
    half = (distinct + 1) // 2
    senses, negatives = random.integers(half, size=BATCH), random.integers(half, size=NEGATIVE)
    partners = BATCH + random.integers(half, size=BATCH)
    change, _ = stepped(vectors, np.concatenate([senses, partners, negatives]), rate)
    expected = vectors.astype(float)
    for sense, partner in zip(senses, partners, strict=True):
        plain._step(expected, sense, expected[partner], negatives, rate)
    assert np.linalg.norm(change - (expected - vectors)) < 0.02 * np.linalg.norm(change)


def test_the_sigmoid_holds_for_huge_scores():
    vectors = np.ones((len(DISTINCT), 1), np.float32)
    vectors[:BATCH, 0] = scores = np.array([0, 0.1, 1, 3, 6, 9.9, 50, 1e3]).repeat(2) * np.tile([1, -1], 8)
    change, _ = stepped(vectors, DISTINCT, 1.0)
    np.testing.assert_allclose(change[:BATCH, 0], (1 - np.tanh(scores / 2)) / 2, atol=1e-4)


@given(arrays(float, (6, 8), elements=st.sampled_from([0, 0, 1e-6, 0.25, 1, 1, 3, 1e4])))
def test_alias_tables_give_each_edge_its_share_of_its_block(weights):
    columns = np.arange(8)
    tables = Tables.of(csr_array(weights), columns % 2 * MOST_ROWS + columns // 2, partitions=2)
    for partition in range(2):
        block, entries = weights[:, partition::2], tables[partition]
        assert tables.weights[partition] == pytest.approx(block.sum())
        found, kept = np.zeros(block.shape), entries[:, 0] / 2**32
        np.add.at(found, np.divmod(entries[:, 1], MOST_ROWS), kept)
        np.add.at(found, np.divmod(entries[:, 2], MOST_ROWS), 1 - kept)
        np.testing.assert_allclose(found * block.sum(), block * len(entries), atol=1e-8 * block.sum())


def table(weights):
    return Tables.of(csr_array(weights), np.arange(weights.shape[1]))[0]


@pytest.mark.parametrize(
    ("context_samples", "identity_samples"), [(40_001, 20_002), (3, 0), (0, 17), (1, 50_000)]
)
def test_a_visit_draws_its_samples_in_proportion_to_weight(context_samples, identity_samples):
    """Senses are axes and partners stay near zero, so each draw leaves half the rate in its partner."""
    weights, rate = np.random.default_rng(0).random((2, 5, 3)) ** 2, 2.0**-40
    senses, partners = (
        aligned(np.eye(5, dtype=np.float32)),
        [aligned(np.zeros((3, 5), np.float32)) for _ in "ab"],
    )
    samples = context_samples, identity_samples
    sides = [
        (partners[side], table(weights[side]), np.zeros(3, np.float32), samples[side]) for side in (0, 1)
    ]
    visitor(5, native_lanes())(senses, table(np.ones((5, 1))), *sides, rate, True, 7, 1)
    for side in (0, 1):
        drawn, expected = (
            partners[side][:, :5].T / (rate / 2),
            weights[side] / weights[side].sum() * samples[side],
        )
        assert round(float(drawn.sum())) == samples[side]
        assert (np.abs(drawn - expected) < 4 * np.sqrt(expected) + 1).all()


def even_sides(*partners):
    return [(part, table(np.ones((20, len(part)))), np.ones(len(part), np.float32), 500) for part in partners]


def test_held_contexts_stay_while_the_rest_learns():
    before = aligned(random_vectors(50))
    senses, contexts, identities = np.split(after := aligned(before), [20, 30])
    visitor(5, native_lanes())(
        senses, table(np.ones((20, 1))), *even_sides(contexts, identities), 0.02, False, 1, 1
    )
    assert (after != before).any(axis=1).tolist() == [True] * 20 + [False] * 10 + [True] * 5


def test_register_width_does_not_change_the_bytes():
    results = []
    for lanes in (8, 16):
        senses, contexts, identities = np.split(aligned(random_vectors(50)), [20, 30])
        sides = even_sides(contexts, identities)
        loss = visitor(5, lanes)(senses, table(np.ones((20, 1))), *sides, 0.02, True, 1, 1)
        results.append((loss, senses.tobytes(), contexts.tobytes(), identities.tobytes()))
    assert results[0] == results[1]
