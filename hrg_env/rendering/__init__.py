"""A round as text, as a picture or in a window. matplotlib is imported only to draw."""
