"""How entries tell of events, and how a sentence sums them up."""

# Each line has the words for one of the events that timelines record most, or forms that no stemmer joins.
SYNONYMS = """
found cofound incorporate establish start create
raise close secure
round funding financing
invest investor investment backer fund
lead led head run ran
acquire acquisition buy bought purchase
sell sold sale
hire recruit appoint join name promote
leave left depart resign quit
launch release ship debut introduce unveil
publish write wrote written
speak spoke spoken talk keynote present speech
employee staff team headcount people person
customer client
partner partnership collaborate
deal agreement contract
board director
advise advisor adviser advisory
grow grew grown expand increase rise rose
cut reduce fall fell drop decline
reach hit cross pass surpass exceed
begin began begun start
move relocate
meet met meeting
win won award
build built develop
pay paid
lose lost
teach taught
"""
# These join the words that matter, and an entry does without them.
LIGHT_WORDS = """
become became make made get got go went gone come came put set take took taken give gave given bring brought hold held
serve sit work remain continue follow include involve see seen use turn several various big large major mainly mostly
largely fully around roughly approximately nearly almost new recent current first company firm startup
"""
# An abbreviation has no letter for these.
UNCOUNTED = "of and the"
# Words of time, which an entry leaves to its date, and words for the page's subject, which it leaves out.
IMPLIED = (
    r"\bQ[1-4]\b|(?i:\b(?:(?:early|mid|late|spring|summer|autumn|fall|winter)(?=[ -](?:of )?\d{4})"
    r"|currently|recently|previously|formerly|today|later|earlier|already)\b|['’]s\b)"
)
# With one of these, an entry's date is when it was told, and not when it happened.
OTHER_TIME = (
    r"\b(?i:ago|last|next|since|earlier|plan(?:s|ned|ning)?|will|scheduled|expect\w*|said|says|told|mention\w*)\b"
)
TIME_OF_DAY = r"(?i:\b\d\d?(?::\d\d)? ?[ap]\.?m\b)"
AGAIN = r"\b(?:again|another|second|third|first|latest|each|every|annual\w*)\b"
PRESENT = r"\b(?:now|currently|today|has|have|is|are|employs|manages|serves|holds|owns)\b(?! \w+ed\b)"
# A clause that these join to another is about something else.
JOINS = " and | but "

# What stands right before a total; before the total that it replaces; and before a change, a limit or a part.
TOTAL = r"\b(?i:now(?: \w+)?|to|reach\w*|hits?|total\w*) "
FROM = r"\bfrom "
NO_TOTAL = (
    r"\b(?i:add(?:s|ed)?|another|further|first|last|top|next|under|over|below|above|than|up to|at least|at most"
    r"|target(?:s|ing)?(?: of)?) "
)
# Words that lead up to any total, and say nothing of whose it is.
LEADS_TO_TOTAL = (
    r"\b(?i:now|currently|gr[eo]ws?|grown|reach\w*|hits?|total\w*|says|said|confirm\w*|\w+ +to(?= [$€£¥]?$))\b"
)

# What opens a correction; what leads to the thing that it denies, and what follows that.
CORRECTION = r"(?i:(?:correction|corrected|erratum|retraction|retracted)\s*(?:[:：—–()\]-]|(?:to|of|re)\b))"
DENIES = r"(?i:(?:,|\band|\(|—) ?not|\b(?:is|was|are|were)(?: not|n['’]t)|\brather than|\binstead of)"
BUT_RATHER = " but | as "
WITHDRAWS = r"\b(?i:retract|disregard|never|untrue|false|did not|didn't)"
# What a correction says about the record, and not about the world.
ABOUT_THE_RECORD = (
    r"\b(?i:previous(?:ly)?|earlier|prior|above|entry|note|wrong|incorrect|mistaken?|error|actual(?:ly)?|fact|stated"
    r"|disregard|retract(?:ed)?|reported|recorded)\b"
)
