"""Where a sentence and a clause end, and the marks around a quotation."""

STOPS = "。！？"
STATEMENT_ENDS = "。！"
PAUSES = "，；："
COLONS = "：；"
OPENING_QUOTES = "「『"
CLOSING_QUOTES = "」』"
CLOSING_BRACKETS = "）】》"
PAIRS = "「」 『』 （） 【】 《》"
LIST_MARKS = "，；、"
LIST_SEPARATOR = "、"

SENTENCE_END = f"[{STOPS}]"
CLAUSE_END = f"[{STOPS}{PAUSES}（）]"
CLAUSE_OPENER = "[但却而]"

ABBREVIATIONS = ABBREVIATIONS_BEFORE_A_NUMBER = ""
