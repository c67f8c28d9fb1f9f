"""Words that a summary uses for what an entry put another way. They only ever count in a sentence's favour."""

import functools

from memex_harness.text.terms import stem

# The events that timelines record most, and the forms of verbs that no stemmer joins.
_ENGLISH = """
found cofound incorporate establish start create
raise close secure
round funding financing
invest investor investment backer fund
lead led head run ran
acquire acquisition buy bought purchase
sell sold sale
hire recruit appoint join name promote
leave left depart resign quit
launch release ship debut introduce unveil
publish write wrote written author
speak spoke spoken talk keynote present speech
employee staff team headcount people person
customer client
partner partnership collaborate
deal agreement contract
board director
advise advisor adviser advisory mentor
grow grew grown expand increase rise rose
cut reduce fall fell drop decline lower
reach hit cross pass surpass exceed
begin began begun start
move relocate
meet met meeting
win won award earn receive
build built develop
complete finish
approve authorize
reject decline refuse
end stop terminate discontinue shut
competitor rival
pay paid
lose lost
teach taught
"""
_CHINESE = """
创办 创立 成立 创建 建立 设立
收购 并购 买下 购买 购置
出售 卖给 转让
担任 出任 就任 当选 任命 聘请
离职 离开 辞职 辞去 卸任
发布 推出 上线
发表 出版
员工 团队 职工
客户 顾客
合作 联合
协议 合同
增长 增加 扩大 提高
下降 减少 降低
达到 突破 超过
开始 启动
搬到 迁至 迁到 迁往
获得 荣获 赢得 拿到
拒绝 谢绝 回绝
停止 终止 关闭
"""
# These join the words that matter, and an entry does without them.
_LIGHT = """
become became make made get got go went gone come came put set take took taken give gave given bring brought hold held
serve sit work remain continue follow include involve see seen use turn several various big large major mainly mostly
largely fully around roughly approximately nearly almost new recent current first company firm startup
"""


@functools.cache
def _groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for words in map(str.split, _ENGLISH.splitlines()):
        for word in words:
            groups.setdefault(stem(word), []).extend(words)
    return groups


LIGHT_TERMS = frozenset(map(stem, _LIGHT.split()))
CHINESE_SYNONYMS = {word: words for words in map(str.split, _CHINESE.splitlines()) for word in words}


def synonyms_of(term: str) -> list[str]:
    return _groups().get(term, [])
