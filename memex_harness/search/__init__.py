"""Finds source paragraphs in a memex wiki, and passages of both zones in a brain."""
