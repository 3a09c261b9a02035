"""The environments: thin layers over a `Conversation` and a game's rules."""
