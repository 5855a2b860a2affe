"""Roads, trucks and the rules that score them. Needs no torch, Hydra or W&B."""
