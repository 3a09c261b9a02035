"""Dealing the rounds of any game: fresh ones, and data sets with their holdouts."""
