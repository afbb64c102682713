"""Compiled kernels and parallel loops."""
