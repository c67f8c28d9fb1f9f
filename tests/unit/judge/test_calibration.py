from dataclasses import replace

import pytest

from memex_harness.audit.judged import effect_of
from memex_harness.judge.calibration import Calibration, Calibrations, save_calibrations
from memex_harness.judge.engines import make_engine
from memex_harness.judge.questions import Opinion
from memex_harness.store.readings import Bands, LocalReader, LocalReading
from tests.judges import about, judge_settings

JOINED = Calibration({"answer": 1}, {"cleared": 0, "confirmed": -0.5}, overrules_scan=True, contradicted_from=2)
CLAIM = about("c", "p")


def effects(calibrations, opinion, claim=CLAIM):
    """On a claim that the scan passed, doubted and flagged."""
    score, bands = calibrations.reading(opinion, claim)
    reading = LocalReading("page", "", "", LocalReader("local", "", bands=bands), score)
    return [effect_of(reading, standing) for standing in ("passed", "uncertain", "likely")]


def saved(tmp_path, calibration, **settings):
    save_calibrations(tmp_path / "calibration.json", {("local:m", "en"): calibration})
    return Calibrations(judge_settings(calibration_file=tmp_path / "calibration.json", **settings))


def said(support, contradiction=0, **more):
    return Opinion.on_claim(model="local:m", support=support, signals={"contradiction": contradiction}, **more)


@pytest.mark.parametrize(
    ("opinion", "expected"),
    [
        (said(0.9), [None, "cleared", "cleared"]),
        (said(0.6), ["waiting", None, "waiting"]),
        (said(0.25), ["waiting", "confirmed", None]),
        (said(0.99, contradiction=2), ["waiting", None, None]),
        (said(0.4), ["waiting", None, None]),
        (said(0.25, contradiction=2), ["waiting", "confirmed", None]),
        (said(0.01, may_confirm=False), ["waiting", None, None]),
    ],
)
def test_what_a_reading_does(tmp_path, opinion, expected):
    assert effects(saved(tmp_path, JOINED), opinion) == expected


def test_a_calibration_on_doubts_alone_settles_only_doubts(tmp_path):
    calibrations = saved(tmp_path, replace(JOINED, overrules_scan=False))
    assert effects(calibrations, said(0.1)) == [None, "confirmed", None]
    assert effects(calibrations, said(0.9)) == [None, "cleared", None]


def test_a_model_that_nobody_has_measured_only_clears_and_only_when_sure():
    calibrations = Calibrations(judge_settings())
    found = [effects(calibrations, said(share)) for share in (0.001, 0.9, 0.99)]
    assert found == [[None] * 3, [None] * 3, [None, "cleared", None]]


def test_the_threshold_widens_the_doubt_and_changes_the_version(tmp_path):
    usual, strict, lax = (saved(tmp_path, JOINED, threshold=threshold) for threshold in (0.8, 0.95, 0.51))
    assert usual.reading(said(0.5), CLAIM)[1] == Bands(0.2919, 0.8, raise_below=0.8, withdraw_from=0.5125)
    assert effects(strict, said(0.9))[1] is effects(strict, said(0.25))[1] is effects(lax, said(0.5))[1] is None
    assert len({usual.version, strict.version, saved(tmp_path, replace(JOINED, contradicted_from=3)).version}) == 3


@pytest.mark.models
@pytest.mark.parametrize(
    ("passage", "backed", "flipped", "invented"),
    [
        (
            "The council voted to keep the ferry, because the bridge was too costly.",
            "A bridge would have been too expensive, so the ferry stayed.",
            "The council voted to abolish the ferry.",
            "A flood drowned the mayor's horses.",
        ),
        (
            "因为造桥太贵，议会决定保留渡船。",
            "由于建桥花费过高，渡船被保留了下来。",
            "议会决定废除渡船。",
            "洪水淹死了市长的马。",
        ),
    ],
)
def test_the_default_models_come_calibrated(passage, backed, flipped, invented):
    settings = judge_settings()
    claims = [about(text, passage, support=words) for text, words in ((backed, 0.5), (flipped, 0.99), (invented, 0.5))]
    answers = make_engine("local", settings).answer(claims)
    found = [effects(Calibrations(settings), answer, claim) for answer, claim in zip(answers, claims, strict=True)]
    assert (found[0][1], found[1][0], found[2][1]) == ("cleared", "waiting", "confirmed")
