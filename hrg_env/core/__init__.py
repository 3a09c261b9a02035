"""The parts that all games share: settings, rounds, observations, the channel and `Game`."""
