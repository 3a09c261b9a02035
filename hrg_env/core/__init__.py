"""What all games share: the settings, rounds, observations, the channel and the protocol `Game`."""
