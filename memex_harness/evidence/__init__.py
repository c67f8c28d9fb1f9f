"""What claims are checked against: the indexed source text, and the comparisons made with it."""
