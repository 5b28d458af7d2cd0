"""Text to tokens."""

from ise_graph.corpus.tokens.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
