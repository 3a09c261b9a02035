"""Training jobs: the loop, its checkpoints and callbacks, and the scores at its end."""
