"""The parts of a report that show a language: its scores, dictionary and example messages."""
