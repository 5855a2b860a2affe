"""IPPO and MAPPO, written on the public interfaces alone."""
