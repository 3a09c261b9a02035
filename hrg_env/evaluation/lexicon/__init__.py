"""The dictionary: what each symbol goes with, and whether that is more than chance."""
