"""The rules of the game, as batched functions over small integer arrays."""
