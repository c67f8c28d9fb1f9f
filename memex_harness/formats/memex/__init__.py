"""Memex wikis, whose pages cite numbered paragraphs of a book."""
