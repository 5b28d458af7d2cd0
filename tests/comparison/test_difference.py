from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ise_graph.comparison.difference import difference
from ise_graph.corpus.identities.groups import smallest_p


def measured(points, in_a, units=None, controls=()):
    units, ones = np.arange(len(points)) if units is None else units, np.ones(len(points))
    return difference(points.astype(np.float32), ones, in_a, units, np.column_stack([ones, *controls]))


@given(st.integers(0, 1000), st.integers(3, 4), st.integers(3, 5))
def test_the_moments_are_those_of_trying_every_deal(seed, a, b):
    points = np.random.default_rng(seed).exponential(size=(a + b, 3))
    deals = [measured(points, np.isin(range(a + b), members)) for members in combinations(range(a + b), a)]
    distances = np.array([deal.squared for deal in deals])
    assert distances.mean() == pytest.approx(0, abs=1e-4)
    assert distances.std() == pytest.approx(deals[0].spread, rel=1e-3)
    assert max((distances**3).mean() / distances.std() ** 3, 0.01) == pytest.approx(deals[0].skew, abs=1e-2)


@pytest.mark.parametrize(("a", "b"), [(30, 30), (200, 12)])
def test_the_distance_is_unbiased_and_its_interval_covers_the_truth(a, b):
    in_a = np.arange(a + b) < a
    points = np.random.default_rng(0).normal(size=(300, a + b, 16)) + 0.25 * in_a[:, None]
    found = [measured(part, in_a) for part in points]
    distances, lows, highs = np.transpose([(own.squared, *own.bounds) for own in found])
    assert distances.mean() == pytest.approx(16 * 0.25**2, abs=0.1)
    assert ((lows <= 1) & (highs >= 1)).mean() >= 0.93
    assert all(own.bounds[0] > 0 for own in found if own.p < 0.001)


def test_a_few_units_that_all_agree_do_not_make_a_narrow_interval():
    """Of ten units that all have a meaning, the side's true share may be 69%, at 95% confidence."""
    random, in_a = np.random.default_rng(0), np.arange(210) < 10
    found = measured(np.eye(2)[in_a * 1] + random.normal(0, 0.01, (210, 2)), in_a)
    assert found.squared == pytest.approx(2, abs=0.05)
    assert 0.5 < found.bounds[0] < 2 * 0.82**2


def test_a_control_leaves_no_bias_though_one_side_is_noisier():
    random, found = np.random.default_rng(0), []
    for _ in range(400):
        year = np.sort(random.random(24))
        in_a = year + 0.25 * random.normal(size=24) < 0.5
        points = random.normal(size=(24, 32)) * (1 + in_a[:, None]) + 5 * year[:, None]
        found.append(measured(points, in_a, controls=[year]).squared)
    assert abs(np.mean(found)) < 3 * np.std(found) / 20


@pytest.mark.parametrize(("a", "b", "lengths"), [(600, 300, (1, 1)), (12, 60, (1, 12)), (12, 60, (12, 1))])
def test_one_word_in_twenty_is_flagged_however_many_and_long_the_units(a, b, lengths):
    random, units = np.random.default_rng(0), np.repeat(np.arange(a + b), np.repeat(lengths, [a, b]))
    points = random.normal(size=(400, len(units), 4)) + 0.5 * random.normal(size=(400, a + b, 4))[:, units]
    p = np.array([measured(part, units < a, units).p for part in points])
    assert 0.025 <= (p <= 0.05).mean() <= 0.075
    assert p.mean() == pytest.approx(0.5, abs=0.04)


def test_no_p_value_is_below_one_over_the_number_of_deals():
    assert smallest_p(3, 3, 0) == pytest.approx(2 / 20)
    assert smallest_p(3, 4, 0) == pytest.approx(1 / 35)
    assert smallest_p(0, 0, 5) == pytest.approx(2 / 32)
    in_a = np.arange(6) < 3
    assert measured(np.random.default_rng(0).normal(size=(6, 4)) + 50 * in_a[:, None], in_a).p == 0.1


def test_mentions_that_are_all_the_same_do_not_differ():
    found = measured(np.ones((20, 4)), np.arange(20) < 8)
    assert found.effect == 0
    assert found.p > 0.4
