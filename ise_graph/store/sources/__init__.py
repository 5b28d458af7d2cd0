"""The user's own graph as the source of a corpus."""
