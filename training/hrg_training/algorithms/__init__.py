"""Ways to learn a game: how one is declared, fed and tuned, and those that ship with us."""
