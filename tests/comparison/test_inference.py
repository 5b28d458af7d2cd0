from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ise_graph.comparison.inference import Sample
from ise_graph.identities.groups import smallest_p


def cells(points, sides, counts=1):
    sums = np.zeros((len(points), 2, points.shape[1] + 1), np.float32)
    sums[np.arange(len(points)), sides] = np.c_[points, np.ones(len(points))] * np.reshape(counts, (-1, 1))
    return sums


def sample_of(sums, others=None, total=None):
    if others is None:
        return Sample(np.dstack([sums, 0 * sums]), np.c_[sums.sum(0), np.zeros_like(sums[0], float)], False)
    return Sample(np.dstack([sums, others]), np.c_[sums.sum(0), total], True)


@given(st.integers(0, 1000), st.integers(3, 5), st.integers(3, 5), st.booleans())
def test_the_p_value_is_that_of_trying_every_deal(seed, a, b, shift):
    random = np.random.default_rng(seed)
    points, counts, others = (
        random.normal(size=(a + b, 3)),
        random.integers(1, 5, a + b),
        random.normal(size=(a + b, 3)),
    )
    elsewhere = np.c_[random.normal(size=(2, 3)), [2, 2]]
    centered = (points - np.average(points, axis=0, weights=counts)) * counts[:, None]
    noise = centered
    if shift:
        drift = counts[:, None] * (others - (others.sum(0) + elsewhere[:, :-1].sum(0)) / (a + b + 4))
        noise = centered - np.clip((drift * centered).sum() / (drift**2).sum(), 0, 2) * drift
    pairs = 1 - np.eye(a + b)
    overlaps = (pairs * (noise @ noise.T) ** 2).sum(axis=1)

    def statistic(members):
        sides = 1 - np.isin(np.arange(a + b), members)
        weights = (1 - 2 * sides) / np.bincount(sides, counts)[sides]
        gap = weights @ centered
        if shift:
            total = cells(others, sides).sum(axis=0) + elsewhere
            wide = np.subtract(*(total[:, :-1] / total[:, -1:]))
            gap = gap - np.clip(gap @ wide / (wide @ wide), 0, 2) * wide
        spread = np.sqrt((overlaps * weights**2) @ pairs @ (overlaps * weights**2))
        return (gap @ gap - weights**2 @ (noise**2).sum(axis=1)) / spread

    deals = np.array([statistic(members) for members in combinations(range(a + b), a)])
    sides = np.repeat([0, 1], [a, b])
    rest = (cells(others, sides), cells(others, sides).sum(axis=0) + elsewhere) if shift else ()
    sample = sample_of(cells(points, sides, counts), *rest)
    exact = max((deals >= deals[0] - 1e-9).mean(), smallest_p(a, b, 0))
    assert sample.p_value(sample.shuffled(20_000, random)) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("a", "b"), [(30, 30), (200, 12)])
def test_the_effect_is_unbiased_and_its_interval_covers_the_truth(a, b):
    random, sides = np.random.default_rng(0), np.repeat([0, 1], [a, b])
    points = random.normal(size=(400, a + b, 16)) + 0.25 * sides[:, None]
    effect, _, margin = np.transpose([sample_of(cells(part, sides)).estimate for part in points])
    low, high = effect - margin, effect + margin
    assert effect.mean() == pytest.approx(16 * 0.25**2, abs=0.1)
    assert ((low <= 1) & (high >= 1)).mean() >= 0.93


def test_a_common_word_is_calibrated_though_its_documents_move_in_bundles():
    random, sides = np.random.default_rng(0), np.repeat([0, 1], [1003, 455])
    samples = (sample_of(cells(random.normal(size=(len(sides), 4)), sides)) for _ in range(400))
    p = np.array([sample.p_value(sample.shuffled(99, random)) for sample in samples])
    assert 0.025 <= (p <= 0.05).mean() <= 0.075
    assert p.mean() == pytest.approx(0.5, abs=0.04)


def test_no_p_value_is_below_one_over_the_number_of_deals():
    assert smallest_p(3, 3, 0) == pytest.approx(2 / 20)
    assert smallest_p(3, 4, 0) == pytest.approx(1 / 35)
    assert smallest_p(0, 0, 5) == pytest.approx(2 / 32)
    sides = np.repeat([0, 1], 3)
    apart = sample_of(cells(np.random.default_rng(0).normal(size=(6, 4)) + 50 * sides[:, None], sides))
    assert apart.p_value(apart.shuffled(999, np.random.default_rng(0))) == pytest.approx(0.1, abs=0.03)
