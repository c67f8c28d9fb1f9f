import pytest


def kinds(findings):
    return [(finding.issue_type, finding.severity) for finding in findings]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("磨坊停工以后，村里人都觉得这件事很奇径。", "磨坊停工以后，村里人都觉得这件事很奇怪。"),
        ("木匠仔细地检杳了船底的每一块木板。", "木匠仔细地检查了船底的每一块木板。"),
        ("这座石桥是l913年秋天修成的。", "这座石桥是1913年秋天修成的。"),
        (
            "The pilot lit tbe lantern before he crossed the bar.",
            "The pilot lit the lantern before he crossed the bar.",
        ),
        ("The rnill stood idle for the whole of that winter.", "The mill stood idle for the whole of that winter."),
    ],
)
def test_a_mended_misprint_is_a_remark(against, source, quote):
    findings, repaired = against(f"> {quote}@", source)
    assert kinds(findings) == [("NEAR_MATCH", "info")]
    assert repaired == f"> {quote}@"


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("天亮以后，渡船从南岸出发去接客人。", "天亮以后，渡船从北岸出发去接客人。"),
        ("老船夫用左手握住了那根长长的竹篙。", "老船夫用右手握住了那根长长的竹篙。"),
        ("The miller sold the horse at the autumn fair.", "The miller sold the house at the autumn fair."),
    ],
)
def test_one_word_for_another_is_a_fault_however_alike_they_look(against, source, quote):
    findings, repaired = against(f"> {quote}@", source)
    assert kinds(findings) == [("NEAR_MATCH", "warning")]
    assert repaired == f"> {source}@"


def test_the_corpus_tells_a_misprinted_name_from_another_person(against):
    page, source = "> The cargo was sold to Bramwell before the barge had docked.@", "The cargo was sold to {} before"
    others = [f"Bramwell counted the sacks on day {day}." for day in range(12)]
    findings, _ = against(page, source.format("Bramwcll") + " the barge had docked.", *others)
    assert kinds(findings) == [("NEAR_MATCH", "info")]


def test_what_cannot_be_told_goes_to_the_judge_with_no_repair(against):
    page = "> The cargo was sold to Bramwell before the barge had docked.@"
    (finding,), repaired = against(page, "The cargo was sold to Bramwcll before the barge had docked.")
    assert (finding.issue_type, finding.doubt.issue_type, repaired) == ("UNCERTAIN", "NEAR_MATCH", page)
    assert "Bramwcll" in finding.doubt.passage


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The monks pressed the wax² and sold it[14] in town.", "The monks pressed the wax and sold it in town."),
        ("The ﬁrst ferry left the oﬃce at dawn.", "The first ferry left the office at dawn."),
        ("The bees swarmed over the\n\n27\n\norchard wall in May.", "The bees swarmed over the orchard wall in May."),
        ("Set `max_load` before the `ferry` starts to run.", "Set `max_load` before the `ferry` starts to run."),
        ("方丈派人买回新的蜂王③，蜂群才慢慢恢复。", "方丈派人买回新的蜂王，蜂群才慢慢恢复。"),
    ],
)
def test_what_printing_leaves_is_no_word(against, source, quote):
    assert against(f"> {quote}@", source)[0] == []


def test_a_power_is_no_footnote_mark(against):
    findings, _ = against(
        "> The lake covers about 10 acres in a wet year.@", "The lake covers about 10³ acres in a wet year."
    )
    assert kinds(findings) == [("NEAR_MATCH", "warning")]


def test_another_spelling_of_the_same_chinese_word_is_no_fault(against):
    findings, _ = against("> 他好像早就知道这件事，只是把账本合上了。@", "他好象早就知道这件事，只是把帐本合上了。")
    assert kinds(findings) == [("NEAR_MATCH", "info")]


def test_a_noun_that_stands_for_the_pages_adverb_is_not_copied(against):
    page = "> 渡口的乡亲们都由衷地感谢那位老船工。@"
    findings, repaired = against(page, "渡口的乡亲们都中心地感谢那位老船工。")
    assert findings and repaired == page
