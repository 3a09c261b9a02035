"""The concept game of Kobrock, Ohmer, Bruni and Gotzner (2024): label each object."""
