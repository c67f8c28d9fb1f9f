"""A novel: short paragraphs of speech, tags on every side, and scanning errors."""

import pytest

from tests.scanning import Scanning

SCENE = {
    "003-001": "方启明盯着陆小舟说：“别碰那根缆绳。”",
    "003-002": "“为什么？”陆小舟问。",
    "003-003": "“碰过它的人都落了水。”方启明冷冷地说。",
    "003-004": "陆小舟摇摇头说：“我不后悔，我己经把家里的田卖了。”",
    "003-005": "方启明坚决不同意夜里开船，他在河上漂了十九年。",
    "003-006": "陆小舟望着河面，很久没有说话，最后把船篙放回了舱底。",
    "003-007": "“我不认为他是懦夫。”方启明说。",
    "003-008": "那时侯陆小舟还不知道这条河的名宇，也不知道吋间过得多快。",
    "003-009": "他冷笑：“这条河从来不等人，等人的只有岸上的柳树。”",
}


@pytest.fixture
def novel(tmp_path):
    return Scanning(tmp_path, "zh", SCENE)


@pytest.mark.parametrize(
    "text",
    [
        "> 方启明：“别碰那根缆绳。”（003-001）",
        "> 老方：“这条河从来不等人，等人的只有岸上的柳树。”（003-009）",
        "> “别碰那根缆绳。”方启明说。（003-001）",
        "> 方启明：“别碰那根缆绳。”\n> 陆小舟：“为什么？”\n> 方启明：“碰过它的人都落了水。”\n> （003-001）",
        "> 方启明：别碰那根缆绳。\n> 陆小舟：为什么？（003-001）（003-002）",
        "> 别碰那根缆绳。\n> ——方启明对陆小舟说（003-001）",
        "> 别碰那根缆绳。\n> ——陆小舟上船后，方启明的警告（003-001）",
        "> 碰过它的人都落了水——方启明（003-003）",
        "> **关于后悔**\n> 我不后悔，我已经把家里的田卖了。（003-004）",
        "> “为什么？”（003-002）\n>\n> 这是全书第一个问句。\n>\n> “我不后悔”（003-004）",
        "> ① 别碰那根缆绳。（003-001）\n> ② 碰过它的人都落了水。（003-003）",
        "> 陆小舟望着河面，（中略）最后把船篙放回了舱底。（003-006）",
        "> 别碰那根缆绳。……最后把船篙放回了舱底。（003-001）",
        "> 那时候陆小舟还不知道这条河的名字，也不知道时间过得多快。（003-008）",
    ],
)
def test_sound_quotes_with_the_pages_own_words_around_them(novel, text):
    assert novel.kinds(text) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("> 陆小舟：“碰过它的人都落了水。”（003-003）", "WRONG_SPEAKER"),
        ("> 别碰那根缆绳。\n> ——陆小舟（003-001）", "WRONG_SPEAKER"),
        ("> 碰那根缆绳。（003-001）", "NEAR_MATCH"),
        ("> 方启明坚决……同意夜里开船（003-005）", "NEAR_MATCH"),
        ("> 他是懦夫。（003-007）", "NEAR_MATCH"),
        ("> 九年。（003-005）", "NEAR_MATCH"),
        ("陆小舟说“我很后悔”（003-004）。", "NEAR_MATCH"),
        (
            "> 方启明：“别碰那根缆绳。”\n> 陆小舟：“为什么？”\n> 方启明：“碰过它的人都落了水。”\n> （001-001）",
            "WRONG_PN",
        ),
        ("> 我已经把家里的田卖了。（001-001）", "WRONG_PN"),
        ("方启明同意夜里开船（003-005）。", "REVERSED_NEGATION"),
    ],
)
def test_each_fault_in_dialogue_is_one_finding(novel, text, kind):
    assert novel.kinds(text) == [kind]


def test_a_placeholder_is_one_finding_with_the_pn_that_was_meant(novel):
    text = "> 碰过它的人都落了水。（003-PN）"
    (finding,) = novel(text)
    assert (finding.issue_type, finding.correct_pn) == ("FORMAT_ERROR", "003-003")
    assert novel(novel.repaired(text)) == []


def test_an_elision_may_not_drop_a_hardly(tmp_path):
    scan = Scanning(tmp_path, "en", {"AB-003-001": "The pilot hardly slept that night, and left before dawn."})
    assert scan.kinds("> The pilot ... slept that night (AB-003-001)") == ["NEAR_MATCH"]


def test_one_of_the_sources_names_in_place_of_another_goes_to_the_judge(en):
    (finding,) = en("The ferry was built in 1874 by the shipwright Agnes Rowe, who used oak (AB-001-001).")
    assert (finding.issue_type, finding.doubt.issue_type, finding.missing) == (
        "UNCERTAIN",
        "WRONG_NAME",
        ("Agnes Rowe",),
    )
