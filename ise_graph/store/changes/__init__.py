"""Adding and removing documents by their difference, and checking a graph against its documents."""
