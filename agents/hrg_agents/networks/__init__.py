"""Senders and receivers as networks. They know nothing of how gradients cross the channel."""
