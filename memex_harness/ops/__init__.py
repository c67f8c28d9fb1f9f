"""What an operator asks of a wiki: its status, a check of its set-up, units and redaction."""
