"""Protocols, robustness, the saved model and the result."""
