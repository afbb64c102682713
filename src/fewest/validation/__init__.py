"""Splits, hidden groups, metrics and significance tests."""
