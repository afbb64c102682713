"""The classifiers other than trees, and the registry of them all."""
