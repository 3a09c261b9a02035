"""The scores that come from counts, and their chance levels. Each is a function of `Rows`."""
