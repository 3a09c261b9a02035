"""Runs as they are stored and opened, their conditions, and the published figures beside them."""
