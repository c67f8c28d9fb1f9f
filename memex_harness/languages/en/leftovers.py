"""What a model leaves behind in a page: placeholders, and its words to the user."""

# In lower case. They are looked for as plain strings, since one pattern for them all would take a tenth of a scan.
PHRASES = (
    *("lorem ipsum", "[citation needed]", "[placeholder]", "[insert ", "[to be written]", "[to be added]"),
    *("as an ai", "as a language model", "i hope this helps", "let me know if you", "would you like me to"),
    *("i'm sorry, but i", "i am sorry, but i", "my knowledge cutoff", "my training data"),
)
ANYWHERE = r"(?:TODO|TBD|FIXME)\b(?<!\wTODO)(?<!\wTBD)|\{\{[^{}]{1,40}\}\}"
# At the start of a paragraph.
OPENING = (
    r"(?i:(?:(?:sure|certainly|of course)[,!] )?"
    r"here(?:'s| is) (?:the|a|an|your) [\w ]{0,30}(?:page|article|entry|draft)\b)"
)
