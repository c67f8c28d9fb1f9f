import pytest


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
