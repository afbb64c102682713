"""Image cubes, their ground truth, and maps."""
