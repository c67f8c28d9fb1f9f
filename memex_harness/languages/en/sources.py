"""How a page says "Sources". The patterns match in any letter case."""

# The word before the colon of "Source: a.md".
LABEL = "(?i:sources?)"
# The whole title of a section that lists them.
HEADING = (
    "(?i:(?:raw |primary |relevant )?sources?(?: files?| materials?)?"
    "|citations?|references?|bibliography|further reading)"
)
# What points the reader to one.
SEE = r"\b(?i:see(?: also)?|cf\.)"
