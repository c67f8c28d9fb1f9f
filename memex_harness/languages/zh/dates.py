"""How a date is written."""

# Months have numbers, not names.
MONTHS = ""
MONTH = r"(?:\d\d?|十[一二]?|[一二三四五六七八九]) ?月"
DAY = r"\d\d? ?[日号]"
FULL_DATE = r"\d{4}(?:－\d\d?－\d\d?| ?年 ?\d\d? ?月 ?\d\d?(?: ?[日号])?)(?!\d)"
PARTIAL_DATE = r"\d{4} ?年(?: ?\d\d? ?月)?"

YEAR_BEFORE = ""
# A span of so many years is given in round numbers.
YEAR_AFTER = r"年(?![前后间的以之里中内]|时间|历史)|(?<=\d\d)(?<![05]0)年(?=[以之][前后来])"
MONTH_AFTER = "月"
DAY_AFTER = "日"
CENTURY_AFTER = "世纪"
DURATION_BEFORE = "距今|长达|持续|跨度|[了达早晚]约?"
COUNTED_AFTER = "[多余]"
MONTH_BEFORE = ""
BOUND_BEFORE = "截至|直?到"
GAPS = {"year month": " ?年 ?", "month day": " ?月 ?"}
CLOSING = " ?[月日号]"
CALENDAR_WORDS = "公元前 年左右 大约 年前"
YEARS = "年 岁"

_NUMBER = r"[\d零一二三四五六七八九十]"
DAYS = (
    rf"(?:(?P<year>\d{{4}}) ?年 ?)?(?<!{_NUMBER})(?P<month>{_NUMBER}{{1,2}}) ?月 ?(?P<day>{_NUMBER}{{1,3}}) ?[日号]",
)
LIVES = (
    r"生于[^。；\d]{0,8}(?P<birth>\d{3,4}) ?年[^。；]{0,24}?[,、]"
    r"(?:卒|死|逝世?|去世|病逝)于[^。；\d]{0,8}(?P<death>\d{3,4}) ?年",
    r"(?P<birth>\d{3,4}) ?年[^。；\d]{0,6}(?:出生|生于)[^。；\d]{0,16}, ?"
    r"(?P<death>\d{3,4}) ?年[^。；\d]{0,8}(?:去世|逝世|病逝|卒)",
    r"[(,] ?(?P<birth>1\d{3}|20\d\d)年? ?[-—–~]+ ?(?P<death>1\d{3}|20\d\d)年\)",
)
BEFORE_OUR_ERA = r"元前|前\d|年前|距今"
