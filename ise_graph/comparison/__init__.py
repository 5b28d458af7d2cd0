"""Whether groups use a word differently, what differs, and whether that is chance.

    uses (a vector a mention) -> contrast (two sides) -> difference (the effect and its test) -> evidence

`questions.py` asks, and `ranking.py`, `tracing.py` and `likeness.py` answer.
"""
