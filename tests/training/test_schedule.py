import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.layout import MOST_ROWS, Layout
from ise_graph.sense.training.schedule import Schedule


def vocabulary_of(counts, identities=1):
    words, own = np.divmod(np.arange(len(counts), dtype=np.int32), identities)
    word_counts = np.bincount(words, counts).astype(np.int64)
    return Vocabulary([""] * len(word_counts), word_counts, [""] * identities, words, own, counts)


@given(st.sampled_from([1, 2, 8]), st.integers(1, 10**8), st.integers(0, 2**63 - 1))
def test_blocks_get_their_share_of_the_samples_and_a_diagonal_shares_no_row(partitions, samples, seed):
    random = np.random.default_rng(seed)
    weights = random.random((partitions, partitions)) * (random.random((partitions, partitions)) < 0.7)
    weights[0, 0] = 1
    schedule = Schedule(weights, np.ones(partitions), samples, 0.025, seed)
    drawn, rates, seeds = np.zeros((2, partitions, partitions), int), [], []
    for round_ in range(schedule.rounds):
        for visits in schedule.diagonals(round_):
            assert (
                len({visit.senses for visit in visits})
                == len({visit.contexts for visit in visits})
                == len(visits)
            )
            for visit in visits:
                drawn[:, visit.senses, visit.contexts] += visit.context_samples, visit.identity_samples
                rates.append(visit.rate)
                seeds.append(visit.seed)
    assert drawn.sum() == samples
    assert np.abs(drawn[0] - weights / weights.sum() * samples / 2).max() <= 1
    assert not drawn[0][weights == 0].any()
    assert rates == sorted(rates, reverse=True)
    assert 0 < rates[-1] <= rates[0] < 0.025
    assert len(set(seeds)) == len(seeds)


def test_partitions_hold_every_row_once_and_weigh_the_same():
    counts = np.random.default_rng(0).permutation(400_000 // np.arange(10, 30_010))
    layout = Layout.of(vocabulary_of(counts))
    assert len(layout) == 16
    assert np.array_equal(np.sort(np.concatenate(layout.senses)), np.arange(len(counts)))
    weights = [counts[rows].sum() for rows in layout.senses]
    assert max(weights) < 1.1 * min(weights)
    assert sum(weights[:8]) == pytest.approx(sum(weights[8:]), rel=0.01)


def test_equal_counts_do_not_give_a_partition_one_identity():
    vocabulary = vocabulary_of(np.full(4000, 100), identities=2)
    for rows in Layout.of(vocabulary).senses:
        assert 0.4 < vocabulary.sense_identities[rows].mean() < 0.6


def test_no_partition_has_more_rows_than_the_tables_can_name():
    layout = Layout.of(vocabulary_of(np.zeros(2 * MOST_ROWS + 1, np.int64)))
    assert max(map(len, layout.senses)) <= MOST_ROWS
