"""Finds a wiki's files and parses its pages."""
