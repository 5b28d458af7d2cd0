"""Meanings: what a word says, found from its mentions and blind to who speaks.

    passages -> encoders -> reading (a vector a mention) -> clustering -> naming -> Meanings

`finding.py` has these steps in order, and `lexicon.py` answers for one word at a time.
"""
