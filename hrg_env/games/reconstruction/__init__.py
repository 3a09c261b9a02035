"""The reconstruction game: name the concept that the sender saw."""
