"""Files, frames and lists to a corpus."""

from .labels import align_labels
from .reader import read

__all__ = ["align_labels", "read"]
