from memex_harness.text.reversal import reversed_clause


def test_a_question_within_a_statement_denies_nothing():
    assert reversed_clause("地名与青石有关系", "地名与青石没有关系。") == ("地名与青石有关系", "地名与青石没有关系")
    assert reversed_clause("地名与青石古镇有关", "地名与青石有没有关系谁也不知道。") is None


def test_a_failure_may_be_told_as_a_negation():
    assert reversed_clause("蜜蜂从未在山谷中过冬", "蜜蜂在山谷中过冬。")
    assert reversed_clause("蜜蜂从未在山谷中过冬", "让蜜蜂在山谷中过冬的尝试失败了。") is None


def test_evidence_that_says_it_both_ways_reverses_nothing():
    claim, denial = "Some boats can cross the river in fog", "some Dutch boats can not cross the river in fog"
    assert reversed_clause(claim, denial)
    assert reversed_clause(claim + " safely", f"Some Danish boats can cross the river in fog, and {denial}") is None


def test_a_double_or_an_idle_negation_denies_nothing():
    assert reversed_clause("人人都佩服老船工的胆量", "人人都不佩服老船工的胆量。")
    assert reversed_clause("人人都佩服老船工的胆量", "没有人不佩服老船工的胆量。") is None
    assert reversed_clause("他赶上了最后一班渡船", "他差点没赶上最后一班渡船。") is None
    assert reversed_clause("在修桥之前，村民过河全靠渡船", "在没有修桥之前，村民过河全靠渡船。") is None


def test_what_had_not_yet_happened_is_told_by_its_time():
    assert reversed_clause("新桥已经投入使用", "新桥还没有投入使用。")
    assert reversed_clause("新桥投入使用前，村民靠渡船过河", "当时新桥还没有投入使用，村民靠渡船过河。") is None


def test_one_negation_may_cover_a_list():
    evidence = "It carries people, not carts, not cattle, not heavy farm tools."
    assert reversed_clause("It carries heavy farm tools", "It carries no heavy farm tools.")
    assert reversed_clause("It carries people, not carts, cattle, or heavy farm tools", evidence) is None
