"""Meanings in the graph. USED_IN says which mention has which, and the counts are derived from it."""
