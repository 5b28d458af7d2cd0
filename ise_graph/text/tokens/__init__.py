"""Text to tokens."""

from ise_graph.text.tokens.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
