"""Source paragraphs by term, and search over them."""
