"""The words in and around a citation. In a locator, `NUMBERS` stands for numbers such as `7-9, 12`."""

# Locators.
LINES = r"(?i:L|lines?:? ?)NUMBERS"
PAGES = r"(?i:pp?\.? ?|pages?[ =]?)NUMBERS"
# Between the two ends of a range, and between two names.
UNTIL = "to|through"
AND = "and|&"
# What is written between the two citations at the ends of a range, and between two that stand side by side.
RANGE_JOINT = " to "
GAP = " "
BRACKETS = "({})"
# After a PN, the mark of words that are not the source's own.
PARAPHRASE = ""
# Words that only point at a paragraph, or around it.
POINTER = r"\b(?i:and|context|also|esp|ff|etc|paras?|paragraphs?|pn|around|in|at)\b"

# Besides "Source", the word before the colon of a line that names a page's raw file.
RAW = "(?i:raw(?: sources?| files?)?|source files?)"
# Before the name of a part of a source.
SECTION = "§|[Ss]ection"
# The label of a blockquote that is the page's own note.
NOTE = r"(?i:notes?|n\.b\.|editor's note|disclaimer|warning|caution|see also|summary)"
# What brings in an example or a gloss.
EXAMPLE = r"(?i:\be\.g\.|\b(?:examples?|for instance|such as)\b)"
GLOSS = r"(?i:\b(?:like|means|meaning|effectively|essentially)\b)"
# A sentence that only sends its reader elsewhere.
REFERS = r"(?i:^(?:for\b.{0,200}, )?(?:see|refer to|consult)\b)"
