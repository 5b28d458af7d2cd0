"""The same seed gives the release's vectors.

Bytes are promised for one kind of CPU and one version of the libraries, so no digest is stored:
the release runs here too.
"""

import json

import pytest

from tests.release import digests
from tests.release.stored import SHOP

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def released(run_release):
    return json.loads(run_release(digests.__file__, SHOP))


def test_the_paper_preset_gives_the_bytes_of_the_release(released):
    assert digests.digests(SHOP, "paper") == released["paper"]


def test_the_default_preset_gives_the_bytes_of_the_release(released):
    assert digests.digests(SHOP, "default") == released["default"]
