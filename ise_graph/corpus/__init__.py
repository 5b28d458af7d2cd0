"""A corpus, its tokens and its mentions."""
