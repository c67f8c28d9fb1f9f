import pytest

from memex_harness.scanners.quotes.lost_at_edges import may_be_cut_fairly, negation_before


@pytest.mark.parametrize(
    ("before", "quoted", "is_doubt"),
    [
        ("Almost ", "all of the boats came back.", True),
        ("渔船几乎", "全部回到了港口。", True),
        ("The boats were not ", "nearly ready.", False),
        ("The boats were not nearly ", "ready for the sea.", True),
    ],
)
def test_an_almost_that_is_cut_off_is_a_doubt_where_a_negation_is_a_fault(before, quoted, is_doubt):
    at = negation_before(before + quoted, len(before))
    assert at is not None
    assert may_be_cut_fairly(before + quoted, at, len(before)) == is_doubt
