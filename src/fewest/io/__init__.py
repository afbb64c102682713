"""Tables, scenes, maps and model files."""
