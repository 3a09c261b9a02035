"""Working out the blocks of a run's `results.json` from its play."""
