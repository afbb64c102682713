"""Samples, noise, errors and the estimator bases."""
