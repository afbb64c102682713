"""Selectors, class markers and the core classifier."""
