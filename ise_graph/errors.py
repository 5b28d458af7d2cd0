"""The errors that ise-graph raises. Each is an ``IseError``."""

from ise_graph.runtime.errors import (
    BusyError,
    ExistsError,
    InputError,
    IseError,
    NotFoundError,
    ResourceError,
    ServerError,
    StateError,
    TrainingError,
)

__all__ = [
    "BusyError",
    "ExistsError",
    "InputError",
    "IseError",
    "NotFoundError",
    "ResourceError",
    "ServerError",
    "StateError",
    "TrainingError",
]
