"""What all games share: settings, rounds, the world, the channel, and the protocol `Game`."""
