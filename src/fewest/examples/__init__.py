"""Example data that comes with the package."""
