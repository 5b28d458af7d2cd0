"""Text to tokens."""

from ise_graph.tokens.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
