"""The words of a page that has compiled truth above a timeline."""

# The heading over the entries, and the line that dates a page.
HEADING = "(?i:timeline)"
STAMP = "(?i:last (?:updated|revised))"
# The label of a line at the foot of a page.
FOOTER = (
    r"(?i:tags?|aliases|related|see also|(?:back)?links|categor(?:y|ies)|topics?|parent"
    r"|(?:last )?(?:created|updated|revised|modified|edited|reviewed))"
)
# What opens a dated addition to compiled truth.
UPDATE = r"(?i:update|edit|addendum|p\.?s\.?)"
# What opens a source in round brackets, besides `sources.LABEL`; and what stands for no source.
VIA = "(?i:src|refs?|via|per)"
NO_SOURCE = "unknown none n/a"

# An entry about the page, and not about its subject: a back-link, or a line of a changelog.
_PAGE = "(?:page|note|stub|doc(?:ument)?|file|section|profile|frontmatter|compiled truth|(?:back|cross-)?links?)s?"
_EDITED = "(?:(?:auto-?|re)?(?:creat|generat|compil)|updat|add|edit|revis|expand|merg|renam|mov|split|link)(?:ed?)?"
BOOKKEEPING = (
    r"(?i:(?:referenced|mentioned|linked|cited) (?:in|from|by) \[|back-?link"
    rf"|(?:[\w-]+ )?{_PAGE} (?:was )?{_EDITED}\b|{_EDITED}(?: [\w-]+){{0,3}} {_PAGE}\b"
    r"|(?:created|updated|added|imported|migrated|compiled|captured|synced)(?:\W*$|:| (?:from|via|by|during|with)\b)"
    r"|(?:ingested|enriched|backfilled)\b|initial (?:version|draft|import|entry|page|creation|capture))"
)

# Headings over opinions, and the words of an opinion.
ASSESSMENT = "(?i:assessments?)"
OPINION_HEADING = r"\b(?i:trajectory|outlook|opinions?|impressions?|my (?:take|view|read)|thesis|why it matters)\b"
HEDGE = (
    r"\b(?:may|might|should|(?i:seem(?:s|ed|ingly)?|(?:un)?likely|probably|perhaps|possibly|maybe|arguably|appears? to"
    r"|(?:I|we) (?:think|believe|suspect|feel)|in (?:my|our) (?:view|opinion)|remains to be seen))\b"
)
# Besides `comment.HEADING`, the headings and labels of addresses, plans and notes on the page itself.
NO_FACTS = (
    "(?i:contacts?(?: info(?:rmation)?| details)?|e-?mail|phone|website|created|threads|items|plans?"
    "|future (?:plans|work)|roadmap|goals?|ideas|backlog|agenda)"
)
# The label of a line about how far the page, or its subject, has come.
STATE = "(?i:state|status|stage|maturity|confidence|coverage|priority|progress|version|scope|type|category)"
# Words that send the reader to another page.
POINTER = (
    r"\b(?i:(?:is|are|lives?|found|kept|listed|described|documented|covered|tracked|see|details?|more|moved)"
    r"(?: \w+){0,2}? (?:in|on|at|under|to) (?:the|its|their|our|a) (?:[\w'’-]+ ){0,3}"
    r"(?:pages?|notes?|sections?|wiki|timeline|index|readme))\b|\b(?i:see|listed|described) (?:above|below)\b"
)
PLAN = r"\b(?:will|(?i:plans?|planning|intends?|aims?|hopes?|wants?|needs?) to|TODO)\b"
PLACEHOLDER = (
    r"(?i:(?:tb[adc]|todo|n/?a|none|unknown|pending|stub|placeholder|coming soon)\W*$|to be \w+(?:ed|en)\b"
    r"|(?:no|none|not|nothing)\b[\w ]{0,40}\b(?:yet|so far)\W*$"
    r"|(?:this (?:page |note )?is an? |auto-\w+ )?(?:stub|placeholder)\b)"
)
# The name that a page opens with is the one group.
OPENING_NAME = r"(?!The |An? |In |On )([A-Z][a-z]+(?: [A-Z][a-z]+){1,2})\b"
# What only makes a query a question.
ASKING = r"\b(?i:whom?|what|when|where|which|is|was|are|were|does|did|do|the|an?|of|about|tell|me)\b"
