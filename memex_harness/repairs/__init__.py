"""Turns the edits that findings propose into repaired text and diffs. It writes no file."""
