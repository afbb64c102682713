"""Methods that score features, and their registry."""
