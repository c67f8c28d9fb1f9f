"""How a date is written. The patterns match in any letter case."""

MONTHS = "January February March April May June July August September October November December"
# In full or cut short, with its point: April, Apr, Apr.
MONTH = "(?i:" + "|".join(rf"{name}|{name[:3]}\.?" for name in MONTHS.split()).replace("Sep\\", "Sept?\\") + ")"
DAY = r"\d\d?(?i:st|nd|rd|th)?"
# The forms in digits alone are listed here, and serve every language.
FULL_DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{{4}}|{MONTH} {DAY},? \d{{4}}|{DAY} {MONTH},? \d{{4}})(?!\d)"
)
# A year, with or without its month.
PARTIAL_DATE = rf"(?:\d{{4}}[-/]\d\d|{MONTH} \d{{4}}|\d{{4}})(?![0-9A-Za-z]|-\d)"

# The rest match folded text, right before a number or right after it.
YEAR_BEFORE = r"\bthe year"
YEAR_AFTER = MONTH_AFTER = DAY_AFTER = ""
CENTURY_AFTER = r"(?<=[a-z])[ -]century"
# With one of these, four digits are no year.
DURATION_BEFORE = ""
COUNTED_AFTER = r"-?(?:[a-z]+s|men|people|cubic)\b(?<!as)(?<!is)"
# Without one of these, or a day or year beside it, April is a person and March a walk.
MONTH_BEFORE = r"\b(?:in|of|on|by|from|until|till|since|during|through|early|late|mid|last|next)[ -]"
# The time only bounds when something happened.
BOUND_BEFORE = r"\b(?:by|as of|until|till|through|before|after|since)\b[a-z -]{0,16}"
# What may stand between two parts of one date, and what closes it.
GAPS = {"month day": r"\.? (?:the )?", "day month": " (?:of )?", "month year": r"\.?,? (?:of )?", "day year": ",? "}
CLOSING = ""
# Words that tell when, and nothing of what happened.
CALENDAR_WORDS = ""
# The units of an age or of a span of years.
YEARS = "year"

# Days, with the groups `year`, `month` and `day`, for the test of whether the calendar has them.
DAYS = (
    rf"\b(?<!\d\.)(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{MONTH})(?![a-z])(?:,? (?P<year>\d{{4}})\b)?",
    rf"\b(?P<month>{MONTH}) (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?"
    r"(?:,? (?P<year>\d{4})\b|(?![\w%]|[,.]\d| [a-z]+s\b))",
    r"(?<![\w-])(?P<year>1[5-9]\d\d|20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)(?![\w-])",
)
# Spans of years, with the groups `birth` and `death`.
LIVES = (
    r"\bborn\b[^.;\d]{0,30}(?:\d\d?\w*,? [^.;\d]{0,15})?(?P<birth>\d{4})\b[^.;\d]{0,40}?(?:\band|,) (?:he |she )?died\b"
    r"[^.;\d]{0,30}(?:\d\d?\w*,? [^.;\d]{0,15})?(?P<death>\d{4})\b",
    r"[(,] ?(?P<birth>1\d{3}|20\d\d) ?[-—–~]+ ?(?P<death>1\d{3}|20\d\d)\)",
)
# In a text with one of these, years may rightly run backwards.
BEFORE_OUR_ERA = r"\bb\.?c\.?e?\b|\bago\b"
