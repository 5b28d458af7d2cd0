"""Algorithm 1 on a block schedule: fast, and the same bytes on any number of threads or machines."""

from ise_graph.training.meanings import train_meanings
from ise_graph.training.trainer import train, train_unrefined
from ise_graph.training.warm import moved

__all__ = ["moved", "train", "train_meanings", "train_unrefined"]
