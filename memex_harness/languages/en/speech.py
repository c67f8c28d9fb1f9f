"""The verbs that bring in someone's words."""

# What a person does aloud.
SAYS = (
    r"\b(?:says?|said|ask(?:s|ed)|repl(?:y|ies|ied)|answer(?:s|ed)|cri(?:es|ed)|exclaim(?:s|ed)|declar(?:es|ed)"
    r"|remark(?:s|ed)|shout(?:s|ed)|adds|added|murmur(?:s|ed)|whisper(?:s|ed)|insist(?:s|ed)|observ(?:es|ed)"
    r"|retort(?:s|ed)|tells|told|calls|warns|announces|admits|responded|continued|rejoined)\b"
)
# What a text or its writer does.
WRITES = r"\b(?:writes?|wrote|reads?|state[sd]?|note[sd]?|explains?|puts it|according to|quote[sd]?)\b"
