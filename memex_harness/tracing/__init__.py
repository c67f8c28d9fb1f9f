"""Finds the place of every sentence in its sources, and compares the two."""
