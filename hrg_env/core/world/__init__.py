"""The world: which objects there are, how agents perceive them, and drawing among them."""
