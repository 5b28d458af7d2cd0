"""Guesses about a file's layout. Each settles more of a `ReadSpec`, and changes no data."""
