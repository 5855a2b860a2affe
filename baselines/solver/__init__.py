"""How the optimum is found: see docs/baselines.md for the method as a whole."""
