import numpy as np
import pytest

from memex_harness.errors import HarnessError
from memex_harness.judge.fitting import Trial, fit_to_wikis, held_out_wikis
from memex_harness.judge.questions import Opinion, from_log_odds
from tests.judges import about


def wiki(seed, *, claims=400, model_is_right=True):
    """The words and the model each see the truth through their own noise."""
    random, samples = np.random.default_rng(seed), []
    for is_good in map(bool, random.random(claims) < 0.7):
        words, model = random.normal(1 if is_good else -1, 1, 2)
        opinion = Opinion.on_claim(
            model="local:m",
            support=from_log_odds(model if model_is_right else -model),
            signals={"contradiction": random.normal()},
        )
        samples.append(Trial(about("c", "p", support=from_log_odds(words)), is_good, opinion=opinion))
    return samples


def test_the_joined_score_beats_each_part_and_spares_good_claims():
    for counts in held_out_wikis({str(seed): wiki(seed) for seed in range(4)}, 0.8).values():
        # Either part alone has an area of 0.92.
        assert counts["auc"] > 0.94
        assert counts["good_flagged"] / counts["good"] < 0.04
        assert counts["bad_flagged"] / counts["bad"] > 0.5


def test_a_wikis_figures_owe_nothing_to_its_own_labels():
    wikis = {"usual": wiki(0), "odd": wiki(1, claims=4000, model_is_right=False)}
    assert held_out_wikis(wikis, 0.8)["odd"]["auc"] < 0.6


def test_contradicted_claims_and_abstentions_leave_the_weights_alone():
    sure = Opinion.on_claim(model="local:m", support=0.99, signals={"contradiction": 5})
    extra = [Trial(about("c", "p", support=0.99), False, is_contradicted=True, opinion=sure)] * 50
    extra += [Trial(about("c", "p"), True)] * 50
    plain, mixed = (fit_to_wikis([wiki(0) + more], 0.8) for more in ([], extra))
    assert list(mixed) == [("local:m", "en")]
    assert mixed["local:m", "en"].weights == plain["local:m", "en"].weights


def test_too_few_labels_are_refused():
    with pytest.raises(HarnessError, match="40 claims"):
        held_out_wikis({"a": wiki(0), "b": wiki(1, claims=10)}, 0.8)
