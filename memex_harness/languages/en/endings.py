"""How an entry ends an office, a job, a home or a holding, and how a sentence gives one as present."""

_IS = r"\b(?:is|remains|serves as|works as|acts as)\b(?: (?:the|an?|our|its|still|also|now|current(?:ly)?))*"
_LEAVES = r"step(?:s|ped) (?:down|aside|back)|resign(?:s|ed)|retire[sd]|quits?|leaves|left|depart(?:s|ed)|fired"
_NAME = r"(?-i:[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*){0,2})"

# What was ended follows each `ENDS_…`, and each `HOLDS_…`. These match in any letter case.
ENDS_OFFICE = (
    rf"\b(?:{_LEAVES}|ousted|removed|dismissed|(?:replaced|succeeded)(?: by {_NAME})?)"
    r"(?: from)?(?: (?:his|her|the) (?:role|post|position))? (?:as|of) |\b(?:is )?no longer (?:serves as )?"
)
HOLDS_OFFICE = rf"{_IS}(?: [\w'’-]+){{0,3}}? |^(?:role|title|position): |^(?=(?:[\w-]+ and )?\w+ (?:of|at) )"
ENDS_JOB = rf"\b(?:{_LEAVES}|laid off)(?: from)? "
HOLDS_JOB = (
    rf"(?:\b(?:works|is employed) (?:at|for)|\b(?:leads|runs|heads)|{_IS}(?: [\w-]+){{1,4}} (?:at|of)"
    r"|\b(?:sits|serves|is) on) "
)
ENDS_HOME = r"\b(?:move[sd]|relocate[sd])(?: \w+){0,2} from (?=.+ to )"
HOLDS_HOME = r"\b(?:lives|resides|is (?:based|located|headquartered)|are) in "
ENDS_HOLDING = r"\b(?:sold|sells)(?: off)? (?=(?:the|his|her|its) )"
HOLDS_HOLDING = r"\bowns "

# In an entry: what follows the ended thing, what leads to whose office it was, and what makes it no ending.
AFTER_THE_THING = " (?:to|after|following|amid|citing|and|but|in|on|for|effective|because|due|with|by|[—–-]) "
WHERE = " (?:of|at) "
UNDONE = ""
BEGINS = r"\b(?i:join|found|start|bec[ao]m|named|appoint|return)"
# What may stand between a name and its verb, or in the name's place; and what is dropped wherever it stands.
FILLER = r"\b(?:[a-z]{4,}ly|(?i:has|was|is|s?he|they|its?|still|now|also|the company))\b"
DROPPED = ""
# The subject of a first verb, which is the one group, is that of a second too.
SAME_SUBJECT = r"^((?!The )(?:[A-Z][\w.'’-]*+ )++).* and $"
# In a sentence: the past, and what no ending undoes.
NOT_PRESENT = (
    r"\b(?i:was|were|former(?:ly)?|previous(?:ly)?|ex|until|once|outgoing|retired|emerit\w+|as of)\b|\d{4} to \d"
)
LASTING = "(?i:found(?:er|ing)|creator|author|investor|holder|owner|advis[eo]r|alum|veteran|critic|customer|fan)"
# Before the ended thing, what makes it another ("adviser to the CEO"); after it, what leaves it the same.
ANOTHER_BEFORE = r"\b(?i:vice|deputy|assistant|to|(?<!works )for|with|by)[ -](?:the )?"
SAME_AFTER = r" (?:of|at|and|as|for|in|on|since|with)\b"
