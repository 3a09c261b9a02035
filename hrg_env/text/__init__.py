"""A round as text: the prompt that an agent reads, and how its reply is read."""
