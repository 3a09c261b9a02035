"""A language as checked arrays and as counted rows, which every score starts from."""
