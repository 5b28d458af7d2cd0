"""Algorithm 1 on a block schedule: fast, and the same bytes on any number of threads or machines."""

from ise_graph.sense.training.meanings import train_meanings
from ise_graph.sense.training.trainer import train
from ise_graph.sense.training.warm import moved

__all__ = ["moved", "train", "train_meanings"]
