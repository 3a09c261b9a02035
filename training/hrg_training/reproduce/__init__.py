"""The experiments of Ohmer, Duda and Bruni (2022): their settings, running them, their tables."""
