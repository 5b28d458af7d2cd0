"""One seed gives one set of blind vectors, whatever library and processor do the linear algebra."""

import os
import pickle
import subprocess
import sys

import numpy as np

from ise_graph.comparison.contexts import Contexts

ELSEWHERE = """
import pickle, sys
from ise_graph.comparison.contexts import Contexts
pickle.dump(Contexts(pickle.load(sys.stdin.buffer)).vectors, sys.stdout.buffer)
"""


def gap(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(ours[:, :-1])


def test_the_routines_of_an_older_processor_give_the_same_vectors(generate):
    corpus = generate().corpus
    older = subprocess.run(
        [sys.executable, "-c", ELSEWHERE],
        input=pickle.dumps(corpus),
        env=os.environ | {"OPENBLAS_CORETYPE": "Nehalem"},
        stdout=subprocess.PIPE,
        check=True,
    )
    assert gap(Contexts(corpus).vectors, pickle.loads(older.stdout)) < 0.01


def test_the_signs_of_eigenvectors_do_not_matter(generate, monkeypatch):
    corpus, eigh = generate().corpus, np.linalg.eigh
    usual = Contexts(corpus).vectors

    def mirrored(matrix):
        values, axes = eigh(matrix)
        return values, axes * (-1) ** np.arange(len(values))

    monkeypatch.setattr(np.linalg, "eigh", mirrored)
    assert gap(usual, Contexts(corpus).vectors) < 1e-6
