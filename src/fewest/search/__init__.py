"""Searches over subsets of features, for any score."""
