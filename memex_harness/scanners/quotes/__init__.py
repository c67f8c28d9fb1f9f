"""Holds each cited quote to its source's very words."""
