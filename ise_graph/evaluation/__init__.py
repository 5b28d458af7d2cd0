"""Scores for classification and word similarity, and the baselines that they are set beside."""
