"""The words around a number that change what it says. The patterns match folded text."""

# Each name with BEFORE is matched right before a number, and each with AFTER right after it or after its unit.

# The number is only near the true one.
HEDGE_BEFORE = r"\b(?:about|around|some|nearly|almost|roughly|approximately|approx\.|close to|circa|ca?\.)|[~∼≈]"
HEDGE_AFTER = r"[\s-]*(?:or so|odd)\b"
# The true number is somewhat above it, or somewhat below.
OVER_BEFORE = r"\b(?:(?:more|greater|higher) than|over|above|upwards of|exceed(?:s|ed|ing)?)|(?<=[^a-z\n\"/=>-])>(?!=)"
OVER_AFTER = r"\+(?! ?\d)| plus\b"
UNDER_BEFORE = r"\b(?:(?:fewer|less|lower) than|under|below)|<(?!=)"
UNDER_AFTER = ""
# It is the very limit.
LEAST_BEFORE = r"\b(?:at least|not? (?:fewer|less) than|minimum of)|≥|⩾|>="
LEAST_AFTER = r" (?:or (?:more|higher|above|later|newer|greater)|and (?:above|up|later))\b"
MOST_BEFORE = r"\b(?:at most|up to|not? more than|not exceed(?:ing)?|maximum of)|≤|⩽|<="
MOST_AFTER = r" (?:or (?:fewer|less|lower|below|earlier|older)|and (?:below|earlier))\b"
# What may stand between any of these and the number.
FILLER = "a "

# Two numbers with different signs differ. These are in the order in which they are tried.
SIGNS_BEFORE = {"$": r"\$|\busd", "€": r"€|\beur", "£": r"£|\bgbp", "¥": r"¥|\brmb|\bcny", "AD": r"\ba\.?d\.?"}
SIGNS_AFTER = {
    "$": r"(?:dollars?|usd)\b", "€": r"(?:euros?|eur)\b|€(?!\d)", "£": r"(?:pounds? sterling|gbp)\b",
    "¥": r"(?:yuan|rmb|cny)\b", "BC": r"b\.?c(?:\.?e)?\b", "AD": r"(?:a\.?d|c\.?e)\b",
}  # fmt: skip
MINUS_BEFORE = r"(?<![\w°%)-])-(?=\Z|[$€£¥])|\bminus"
MINUS_AFTER = r"[a-z .]{0,12} (?:below|of (?:frost|cold))\b"

# The number names something, and counts nothing.
LABEL_BEFORE = r"\b(?:no\.|number|step|section|phase|version|release|line|page|room|chapter|port|option)|[#§]|\d[:/]"
LABEL_AFTER = r"[:/]\d"
# It is how long before or after something else, which a writer works out.
INTERVAL_BEFORE = ""
INTERVAL_AFTER = r" (?:years|months|days) (?:earlier|later|before|after)"
# It states no quantity: a figure's number, "several hundred", the 1890s.
VAGUE_BEFORE = r"\b(?:figure|fig\.|table|part|book|volume|several|few|many)|\["
VAGUE_AFTER = r"(?<=\d{3}0)'?s\b|(?<=0)'s\b"
IDIOM = ""

RANGE = r"[-—–~]+|to|or|and"
FROM, TO = r"\bfrom", r"\bto"
# Words after a numerator, and the denominator that each stands for.
FRACTIONS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
FRACTION_AFTER = rf"[ -](?:{'|'.join(FRACTIONS)})s?(?= of (?!an? )|[,.;]|$)"
# Between a denominator and its numerator.
PARTS_OF = ""
HALF_AFTER_A_UNIT = r" and a half\b"
# Amounts that are given without a numeral: percentages, and so many of the unit that follows.
SHARES = {
    r"\bhal(?:f|ved)\b": 50, r"\bquarter\b": 25, r"\ba third\b": 100 / 3, r"\ba fifth\b": 20, r"\ba tenth\b": 10,
    r"\b(?:doubl(?:e[ds]?|ing)|twice as)\b": 100,
}  # fmt: skip
BEFORE_A_UNIT = {r"\bhalf an? ": 0.5, r"\bquarter of an? ": 0.25, r"(?<!half )\b(?:an?|per|every) ": 1}
# After a number that stands for the next nine, and after one that stands for a thousand years.
AND_SOME = ""
MILLENNIUM = " millenni"
