"""What a message calls the text that a claim is compared with: its fields `cited` and `place`."""

PARAGRAPH = "段落"
PASSAGE = "原文"
CITED = "所引{place}"
CLOSEST = "最接近的{place}"
