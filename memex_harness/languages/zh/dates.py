"""How a date is written."""

# Months have numbers, not names.
MONTHS = ""
MONTH = r"(?:\d\d?|十[一二]?|[一二三四五六七八九]) ?月"
DAY = r"\d\d? ?[日号]"
FULL_DATE = r"\d{4}(?:－\d\d?－\d\d?| ?年 ?\d\d? ?月 ?\d\d?(?: ?[日号])?)(?!\d)"
PARTIAL_DATE = r"\d{4} ?年(?: ?\d\d? ?月)?"
