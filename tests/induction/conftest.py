import pytest

import ise_graph as ise
from ise_graph.induction import choose_encoder
from tests.induction.texts import MONEY, RIVER


@pytest.fixture(scope="session")
def banks():
    return ise.read(MONEY + RIVER, language="en")


@pytest.fixture(scope="session")
def pretrained(banks):
    return choose_encoder(banks, "distilbert/distilbert-base-uncased")
