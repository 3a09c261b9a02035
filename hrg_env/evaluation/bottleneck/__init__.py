"""Efficient communication: how near a language lies to the information bottleneck's limit."""
