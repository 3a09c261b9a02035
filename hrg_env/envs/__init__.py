"""The environments: thin layers over the rules in `hrg_env.game`."""
