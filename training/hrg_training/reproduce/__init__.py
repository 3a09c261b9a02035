"""The published experiments: their settings, running them, their tables."""
