"""Follows an issue's words through edits, so that it ends when they are backed or gone, and not when they hide."""
