"""The words in and around a citation."""

LINES = "(?:第 ?)?NUMBERS ?行|行号?[:：]? ?NUMBERS"
PAGES = "(?:第 ?)?NUMBERS ?[页頁]"
UNTIL = "[至到]"
AND = "[和与及]"
RANGE_JOINT = "至"
GAP = ""
BRACKETS = "（{}）"
PARAPHRASE = "意旨"
POINTER = "上下文|相关|段落?|附近|前后|原文|[等及处]"

RAW = "原文|原始(?:文件|资料)"
SECTION = "章节?"
NOTE = (
    "[编译]?者?[注按]|按语|注[意释]|[备附]注|说明|提示|声明|参见"
    "|[解评简]析|解读|点评|[小总]结|概括|(?:核心)?(?:观点|要点)"
)
EXAMPLE = "例如|比如|示例"
GLOSS = "意思"
REFERS = "[参详]见"
