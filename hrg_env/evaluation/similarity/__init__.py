"""Topographic similarity: whether similar concepts have similar messages."""
