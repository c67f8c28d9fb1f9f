import random
import re

import pytest

from memex_harness.text.normalise import units
from tests.scanning import Scanning


@pytest.mark.parametrize(
    ("source", "page", "repaired"),
    [
        pytest.param(
            "木匠仔细地检杳了船底，然后把渡船推进了河里①。",
            "> 木匠仔细地检查了船底，然后把渡船拖上了河里。@",
            "> 木匠仔细地检查了船底，然后把渡船推进了河里。@",
            id="keeps a mended misprint, and brings in no mark",
        ),
        pytest.param(
            "The abbot sent to Italy for new queens in the spring.",
            "> The [[abbot]] sent to France for **new** queens in the spring.@",
            "> The [[abbot]] sent to Italy for **new** queens in the spring.@",
            id="keeps links and emphasis",
        ),
        pytest.param(
            "那年冬天河面结了厚冰，村民只好等待春天的到来。",
            "> 那年冬天河面结了厚冰，村民只好另想办法。@",
            "> 那年冬天河面结了厚冰，村民只好等待春天的到来。@",
            id="runs to the end of the source's sentence",
        ),
        pytest.param(
            "“蜂群已经恢复了，”方丈说，“明年可以多收一些蜂蜡。”",
            "> 方丈说：蜂群已经恢复了，明年可以多收一些稻谷。@",
            "> 方丈说：蜂群已经恢复了，明年可以多收一些蜂蜡。@",
            id="keeps the page's label for the speaker",
        ),
    ],
)
def test_a_wording_changes_only_what_is_at_fault(against, source, page, repaired):
    assert against(page, source)[1] == repaired


@pytest.mark.parametrize(
    ("source", "page"),
    [
        pytest.param(
            "有了水闸，村民在旱季也能浇灌河边所有的稻田和菜地。",
            "没有水闸，就意味着“村民在旱季不能浇灌河边所有的稻田和菜地。”@",
            id="the page's sentence rests on the negation",
        ),
        pytest.param(
            "The sailors threw themselves into the cold water of the harbour mouth.",
            'The mate "threw himself into the cold water of the harbour mouth"@.',
            id="a pronoun agrees with the page's subject",
        ),
        pytest.param(
            "The monks kept their hives behind the orchard and sold tbe dark honey at the market.",
            "> The monks kept their hives behind the orchard and gave nothing away at the market.@",
            id="the source's words hold a misprint",
        ),
        pytest.param(
            "The guild said that its ovens and proving rooms, ready for the fair, would open at dawn.",
            "> The guild's ovens and proving rooms are ready at the fair.@",
            id="the source's words would be half of its sentence",
        ),
        pytest.param(
            "The abbot paid for the new queens, and the miller kept the honey for himself.",
            "> the miller ... paid for the new queens@",
            id="fragments are out of order",
        ),
    ],
)
def test_a_fault_with_no_safe_wording_is_given_none(against, source, page):
    (finding,), repaired = against(page, source)
    assert (finding.issue_type, finding.severity, finding.replacement) == ("NEAR_MATCH", "warning", None)
    assert repaired == page


SOURCES = {
    "en": "The miller opened the sluice before dawn , and the wheel turned slowly under the cold water . His daughter "
    "carried twelve sacks to the cart , counted them twice , and drove to the market beyond the hill . Nobody in the "
    "valley had seen a better harvest , though the rain came late that year .",
    "zh": "磨坊主 天亮 之前 打开 了 水闸 ， 水轮 在 冰冷 的 河水 里 慢慢 转动 。 "
    "他 的 女儿 把 十二 袋 面粉 搬上 马车 ， "
    "仔细 清点 之后 ， 赶往 山 那边 的 集市 。 虽然 今年 雨水 来得 很晚 ， 村民 从来 没有 见过 更好 的 收成 。",
}
STRANGERS = {
    "en": "quickly painted golden village sailors the and of".split(),
    "zh": "忽然 金色 水手 的 了 城市 决定 船".split(),
}


def misquoted(words, strangers, chance):
    """A stretch of the source in which a few runs of words are dropped, added or replaced, often at an end."""
    words = words[chance.choice([0, chance.randrange(12)]) : -chance.randrange(1, 20)]
    for _ in range(chance.randint(1, 2)):
        at = chance.choice([0, len(words) - chance.randint(1, 4), chance.randrange(len(words))])
        words[at : at + chance.randint(0, 4)] = chance.sample(strangers, chance.randint(0, 3))
    return words


@pytest.mark.parametrize("language", SOURCES)
def test_no_wording_leaves_a_stump_or_a_clause_that_the_source_lacks(tmp_path, language):
    def written(words):
        return re.sub(" (?=[,.])", "", " ".join(words)) if language == "en" else "".join(words)

    def clauses(text):
        return [" ".join(units(clause)) for clause in re.split("[,.，。…]+", text) if units(clause)]

    words, chance = SOURCES[language].split(), random.Random(7)
    pn, citation, stop = ("AB-003-001", " (AB-003-001)", ".") if language == "en" else ("003-001", "（003-001）", "。")
    source = written(words)
    scan, line, offered = Scanning(tmp_path, language, {pn: source}), " ".join(units(source)), 0
    for _ in range(150):
        quote = written(misquoted(words, STRANGERS[language], chance)).strip(",.，。 ") + chance.choice(
            [stop, "……", ""]
        )
        for finding in scan(f"> {quote}{citation}"):
            if not (wording := finding.replacement):
                continue
            offered += 1
            old, new = clauses(quote), clauses(wording)
            assert all(clause in line for clause in new if clause not in old), (quote, wording)
            assert wording.count("…") == quote.count("…") and len(wording) >= 0.8 * len(quote), (quote, wording)
            assert units(wording)[0] == units(quote)[0], (quote, wording)
            if units(wording)[-1] != units(quote)[-1]:
                assert wording.rstrip(stop)[-3:] + stop in source, (quote, wording)
            assert scan.kinds(f"> {wording}{citation}") == [], (quote, wording)
    assert offered >= 15
