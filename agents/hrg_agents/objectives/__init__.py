"""Playing a batch with two networks, and the losses that are made of what happened."""
