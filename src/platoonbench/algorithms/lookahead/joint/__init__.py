"""The lookahead for speeds and ways: one plan for the trucks that a hub hears, made afresh as they arrive."""
