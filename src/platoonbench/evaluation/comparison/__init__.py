"""The numbers in a report's tables, as data frames. Shares are fractions, and `_low` and `_high` end an interval."""
