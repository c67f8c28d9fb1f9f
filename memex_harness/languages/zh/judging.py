"""What the judge and its verdicts need to know of a language."""

NAME = "Chinese"
LEANS_BACK = r"^\W*其|(?<!其)[他她它]"
POINTS_BACK = "^(?:[他她它其这那此该但]|然而|因此|于是)|这些|上述|[前后]者"
LEADS_ON = "[，；](?:或者?|以及|并且|和|且)"
FILLERS = "的 了 也 并"

OWN_MARK = "（无出处）"
ANY_OWN_MARK = r" ?[（(](?:无出处|無出處|编者按|編者按)[）)]"

IS_BACKED = {
    "instructions": "passage（原文）是否支持 claim（断言）的核心内容？title 和 preceding 只用来说明断言所指的对象；"
    "precedents（如有）是经人工复核的相似断言。",
    "criteria": {
        "true": "原文说了或显然蕴含此意；合理概括、同义替换都算。",
        "false": "原文与之矛盾，或者只是话题相同。",
    },
}
IS_FAITHFUL = {
    "instructions": "claim 是对 passage（原文）的直接引用。这处引文是否忠实？",
    "criteria": {
        "true": "原文有这些话；错字、略去的“某某说”和不改变意思的删节都不算改动。",
        "false": "原文没有这些话，或意思被改变。",
    },
}

ASKING = "是否|吗(?=[?？]|$)"
QUESTION_END = "[？吗]"
AFTER_CLAUSE = r"(?<=[；，：。！？])|(?<=[\u4e00-\u9fff][;,])"
