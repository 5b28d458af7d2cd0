"""Meanings in the graph. A snapshot holds them whole, and the Meaning nodes show it to Cypher."""
