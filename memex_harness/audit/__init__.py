"""Scans a wiki's pages against their evidence, and remembers the results. It writes nothing in the wiki."""
