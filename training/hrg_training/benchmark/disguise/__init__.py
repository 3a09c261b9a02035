"""Hiding from an algorithm what a designed code needs: the attributes, and what a partner hears."""
