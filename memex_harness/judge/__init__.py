"""Puts claims to the engines a page at a time, and keeps what they and people decide."""
