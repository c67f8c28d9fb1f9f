"""What a message calls the text that a claim is compared with: its fields `cited` and `place`."""

PARAGRAPH = "paragraph"
PASSAGE = "passage"
CITED = "cited {place}"
CLOSEST = "closest {place}"
