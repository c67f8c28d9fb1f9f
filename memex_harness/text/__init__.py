"""Chinese and English text: sentences, terms, numbers and negation."""
