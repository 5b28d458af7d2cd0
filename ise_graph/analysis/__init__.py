"""Questions answered in memory, from a labeled corpus and vectors."""
