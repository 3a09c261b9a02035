"""The hierarchical reference game of Ohmer, Duda and Bruni (2022): pick the concept's instance."""
