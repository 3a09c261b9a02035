"""Causal checks: change the messages, and see what the receiver then answers."""
