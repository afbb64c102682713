"""Joins files, computation and reports."""
