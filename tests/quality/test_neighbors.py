import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ise_graph.sense.model.neighbors import nearest


@given(seed=st.integers(0, 1000), size=st.sampled_from([0, 1, 5, 300]), topn=st.sampled_from([1, 4, 280]))
def test_the_search_equals_sorting_the_other_words_by_cosine(seed, size, topn):
    random = np.random.default_rng(seed)
    queries, candidates = (random.normal(size=(count, 4)).astype(np.float32) for count in (3, size))
    words = random.integers(3, size=3), random.integers(3, size=size)
    for query, word, rows, cosines in zip(
        queries, words[0], *nearest(queries, candidates, topn, words), strict=True
    ):
        exact = candidates @ query / np.linalg.norm(candidates, axis=1) / np.linalg.norm(query)
        np.testing.assert_allclose(
            cosines[rows >= 0], np.sort(exact[words[1] != word])[::-1][:topn], atol=1e-5
        )
        np.testing.assert_allclose(cosines[rows >= 0], exact[rows[rows >= 0]], atol=1e-5)


def test_of_two_that_tie_the_earlier_comes_first():
    candidates = np.tile(np.eye(2, dtype=np.float32), (200, 1))
    for topn in (3, 400):
        assert nearest(candidates[1:2], candidates, topn)[0][0, :3].tolist() == [1, 3, 5]
