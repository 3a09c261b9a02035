"""Matches: language models, people and other players in a game of words."""
