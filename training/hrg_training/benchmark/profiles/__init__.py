"""The results of a scaled suite: a profile of abilities for each algorithm."""
