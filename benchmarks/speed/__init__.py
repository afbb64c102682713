"""Each step of fewest, timed beside its peers: python -m benchmarks.speed"""
