"""A run's settings, and the networks and the objective that they ask for."""
