"""What only a timeline has: corrections, edits and housekeeping, and its own words for a faulty claim."""
