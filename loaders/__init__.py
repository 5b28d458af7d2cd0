"""Files, frames and lists to a corpus.

The rest of ise-graph imports these names and no submodule, as only these are visible to mypy from there.
"""

from .documents import align_labels
from .entries import read_entries, read_rows
from .items import of_mapping
from .reader import read, tokenizer_for

__all__ = ["align_labels", "of_mapping", "read", "read_entries", "read_rows", "tokenizer_for"]
