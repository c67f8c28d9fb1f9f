import itertools
import random

import pytest

from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from memex_harness.store.sample import Drawn, Sample, sampled_share, save_sample
from memex_harness.store.verdicts import Verdict, Verdicts
from tests.wikis import Wiki


@pytest.fixture
def layout(tmp_path):
    return find_layout(Wiki.create(tmp_path).root, Settings())


def share_of(layout, outcomes, facts=None):
    """None stands for a citation that nobody has read."""
    facts = facts or {"cited": 1000}
    drawn = [Drawn("page", str(at), kind) for at, kind in zip(range(len(outcomes)), itertools.cycle(facts))]
    save_sample(layout, Sample(ts="2030-01-01T00:00:00Z", seed=0, facts=facts, drawn=drawn))
    Verdicts(layout).path.unlink(missing_ok=True)
    Verdicts(layout).record(
        Verdict(key=key, page=page, outcome=outcome, by="chat", opinions={"chat:m": {}})
        for (page, key, _), outcome in zip(drawn, outcomes, strict=True)
        if outcome
    )
    return sampled_share(layout)


def test_the_interval_is_wilsons(layout):
    share = share_of(layout, ["cleared"] * 90 + ["confirmed"] * 6 + ["partial"] * 4)
    assert (share.share, share.low, share.high) == (0.9, 0.8256, 0.9448)


def test_the_interval_holds_the_true_share_about_19_times_in_20(layout):
    dice = random.Random(1)
    shares = [share_of(layout, dice.choices(["cleared", "confirmed"], [8, 2], k=50)) for _ in range(100)]
    assert 90 <= sum(share.low <= 0.8 <= share.high for share in shares) < 100


def test_undecided_claims_widen_the_interval(layout):
    sure, unsure = (share_of(layout, ["cleared", "confirmed"] * 20 + ["waiting"] * count) for count in (0, 10))
    assert unsure.low < sure.low < sure.share == unsure.share < sure.high < unsure.high


def test_verdicts_on_doubtful_claims_do_not_count_before_the_sample_reaches_them(layout):
    doubtful = [None, None, None, "confirmed"] * 20
    assert share_of(layout, doubtful) is None
    share = share_of(layout, ["cleared"] * 10 + [None] + ["cleared"] * 9 + doubtful)
    assert (share.share, share.size, share.unsure, share.unread) == (1, 19, 1, 80)


def test_each_kind_weighs_as_much_as_the_wiki_has_of_it_and_comment_is_no_fact(layout):
    outcomes = ["cleared", "cleared", "cleared", "unsourced", "cleared", "comment"] * 10
    share = share_of(layout, outcomes, {"quote": 100, "uncited": 600})
    assert {kind: (each.share, each.facts) for kind, each in share.kinds.items()} == {
        "quote": (1, 100),
        "uncited": (0.5, 400),
    }
    assert share.low < share.share == 0.6 < share.high


def test_a_damaged_sample_is_named(layout):
    assert sampled_share(layout) is None
    share_of(layout, ["cleared"])
    (layout.harness_dir / "sample.jsonl").write_text("{")
    with pytest.raises(HarnessError, match=r"sample\.jsonl:1: damaged"):
        sampled_share(layout)
