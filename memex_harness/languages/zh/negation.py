"""Words that negate. The patterns match folded text."""

WORDS = "不 没 无 未 非 勿 毋 莫 弗 否"
_CHARACTERS = WORDS.replace(" ", "")
# 别 is "do not", unless it is part of a word such as 特别.
NEGATION = f"没有|[{_CHARACTERS}]|(?<![特区告分类级性个派识鉴辨差离永送道作甄判派])别(?![人的处名墅国称号致扭])"
PREFIX = ""
MAY_NEGATE = f"[别{_CHARACTERS}]"
SET_PHRASE = (
    r"不得不|不能不|不[仅但只光单过管论少久断禁免错妨然时料]|不同(?!意)|不觉(?!得)|差不多|说不定|了不起|对不起|忍不住|毫无疑问"
    r"|无[论数疑非比限穷不]|莫[非名大过]|非[常洲凡但]|[南北东西中除并是]非(?<!并非)|未[来免]|是否|能否|与否|否则|[淹沉埋吞出覆]没|没落"
    r"|(?P<asked>\w)[不没](?P=asked)"
)
DENIAL = "[缺难仅只才]|拒绝|失败|落空|很少|极少|禁止|避免|如果|即使|是否|除了|排除|前$|随[即后]|后来"
NO_STATEMENT = NEGATED_LIST = ""
# 有没有 asks, 差点没赶上 says that he did, and 没有修桥之前 is 修桥之前.
IDLE = r"(\w)[不没]\1|(?:差一?点儿?|险些)没|[没未]\w{1,10}[之以]前"
AUXILIARIES = "有 是 会 能 曾 从 来 还 可 以"
TURNS = {"rule": "必须|应当|确保|不要|不得", "side": "之前|以前|以下", "other case": "而|其他|否则"}
