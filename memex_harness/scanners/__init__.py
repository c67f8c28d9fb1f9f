"""A page and its evidence in, findings out."""
