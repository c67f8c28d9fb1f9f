import pytest

from memex_harness.text.negation import negations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The piano was tuned, whether he liked it or not.", []),
        ("She cannot but agree, though he shouldn't, and never will.", ["shouldn't", "never"]),
        ("It was not only late but not tuned.", ["not"]),
        ("他们差不多都到了，问他去不去，他没有回答。", ["没有"]),
        ("船长说 it was not 他的船，也不是我的。", ["not", "不"]),
    ],
)
def test_a_set_phrase_negates_nothing_wherever_it_starts(text, expected):
    assert [text[start:end] for start, end in negations(text)] == expected
