"""The scores that `scores="all"` adds. Each is a function of `Rows`, listed in `catalogue`."""
