"""The files that the harness keeps: in a wiki, and in its cache."""
