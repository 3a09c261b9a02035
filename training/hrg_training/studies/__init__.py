"""Studies: a grid of runs, and runs of agents that were trained elsewhere."""
