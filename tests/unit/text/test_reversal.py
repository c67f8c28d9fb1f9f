from memex_harness.text.reversal import reversed_clause


def test_a_question_within_a_statement_denies_nothing():
    assert reversed_clause("地名与青石有关系", "地名与青石没有关系。") == ("地名与青石有关系", "地名与青石没有关系")
    assert reversed_clause("地名与青石古镇有关", "地名与青石有没有关系谁也不知道。") is None
