"""Readers for the files that users bring: roads, hubs, demand and trips."""
