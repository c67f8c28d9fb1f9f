"""The words around a number that change what it says. The patterns match folded text."""

# Not the last character of a place, as in 纽约, 附近 and 船上.
HEDGE_BEFORE = "(?<![纽条合契公节预制违签])约|(?<![附最邻靠亲])近|大概|差不多"
HEDGE_AFTER = ".{0,3}(?:左右|前后|上下)"
OVER_BEFORE = "(?<![不未没有])(?:超过?|[高大多]于|逾)"
OVER_AFTER = "(?<![年月])[多余]|来(?![自源到])"
UNDER_BEFORE = "不到|不足|(?<![不得])[低小少]于"
UNDER_AFTER = ""
LEAST_BEFORE = "至少|最少|不得?[低小少]于"
LEAST_AFTER = ".{0,2}(?:以上|或更[高多新])"
MOST_BEFORE = "至多|最多|(?:不得?|未|没有)(?:超过|[高大多]于)"
MOST_AFTER = ".{0,2}(?:以[下内]|或更[低少早])"
FILLER = "[了有为在于是]|距今"

SIGNS_BEFORE = {"BC": "[公西]元前约?", "AD": "[公西]元约?", "¥": "人民币"}
SIGNS_AFTER = {"$": "美[元金]", "€": "欧元", "£": "英镑", "¥": "元?人民币"}
MINUS_BEFORE = "零下|(?<![担胜辜欺肩背抱])负"
MINUS_AFTER = ""

LABEL_BEFORE = "版本|端口|编号|步骤"
LABEL_AFTER = "号|端口"
INTERVAL_BEFORE = "[早晚]了?(?:大?约|近)?"
INTERVAL_AFTER = "多?年(?:过去|之?后|前的)"
VAGUE_BEFORE = "(?<![地试意企])图|(?<![代发])表|几|(?<![人总参次系函常整])数"
VAGUE_AFTER = "年代|几"
IDIOM = "十分(?![钟之])|万一|千万[别不要]|三三两两|十万火急|千百|百万富|[一两]两|四分五裂|一五一十"

RANGE = "至|到|或"
FROM, TO = "[从由]", "[到至]了?"
FRACTIONS = {"成": 10, "折": 10}
# 三成 is three tenths, where 成 opens no word of its own.
FRACTION_AFTER = "成(?![功为员立长了群年不本分绩果熟])|折(?![叠扣])"
PARTS_OF = "分之"
HALF_AFTER_A_UNIT = "半"
SHARES = {"[一过近大小多对减各]半|半数": 50, "翻了?一?[番倍]|一倍": 100}
BEFORE_A_UNIT = {"半": 0.5, "每": 1}
AND_SOME = "几"
MILLENNIUM = "个一?千年|千纪"
