"""A result as terminal text and HTML. Computes nothing."""
