"""Trained vectors: the embedding, its folder, and the senses of new text."""
