"""Runs ticks unattended, and shows an operator how they are going."""
