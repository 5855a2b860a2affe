"""The parts of a table of trips: its columns, days, times, routes and limits."""
