"""A plan as its users read it: tables of legs, trucks and convoys, and a few totals."""
