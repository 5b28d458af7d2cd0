"""Finds a word's meanings from its mentions, and assigns new mentions to them."""

from ise_graph.induction.encoders import Encoder, choose_encoder, open_encoder
from ise_graph.induction.estimating import estimate_seconds
from ise_graph.induction.finding import (
    Meanings,
    assign,
    assign_many,
    find_many,
    find_meanings,
)
from ise_graph.induction.inventory import Inventory
from ise_graph.induction.naming import describe

__all__ = [
    "Encoder",
    "Inventory",
    "Meanings",
    "assign",
    "assign_many",
    "choose_encoder",
    "describe",
    "estimate_seconds",
    "find_many",
    "find_meanings",
    "open_encoder",
]
