"""Playing rounds: the conversation, the policies that take part, and the score of a pair."""
