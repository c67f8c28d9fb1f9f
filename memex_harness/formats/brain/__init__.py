"""GBrain pages: compiled truth above a timeline of evidence."""
