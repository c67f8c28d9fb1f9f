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
