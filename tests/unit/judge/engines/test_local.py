"""The local engine: its mechanics on a tiny model, and its answers on the real one."""

import json
import re

import pytest

from memex_harness.judge.calibration import SHIPPED, features_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.judge.engines.local import LocalEngine
from memex_harness.judge.questions import Inquiry, Opinion, Question
from memex_harness.settings.judge import LocalSettings
from tests.judges import about
from tests.tiny_model import write_tiny_model
from tests.wikis import ENGLISH

YES_NO = Question("noul", "Does the customer ask for a refund?")
CLAIM = about("The mill burned down, and a bakery replaced it.", "The mill burned. Later a bakery stood there.")


def engine_in(folder, **settings):
    return LocalEngine(
        LocalSettings(**dict.fromkeys(("model_en", "model_zh", "question_model"), str(folder)) | settings)
    )


@pytest.fixture
def tiny(tmp_path):
    write_tiny_model(tmp_path)
    return engine_in(tmp_path)


@pytest.fixture(scope="module")
def real():
    return LocalEngine(LocalSettings())


@pytest.mark.parametrize(
    "question",
    [
        YES_NO,
        Question("noul", None, {"false": "All is well."}),
        Question("noul", {"ask": ["refund"]}, {"true": "refund", "false": None}),
        Question("choice", None, {"a": None, "b": "bills", "c": {"also": 1}}),
        Question("score", "How bad?", ["low", None, "high"]),
    ],
)
def test_every_shape_of_question_gets_a_probability_for_each_option(tiny, question):
    (answer,) = tiny.answer([Inquiry.of("q", {"message": "Pay me back. " * 60}, question)])
    assert list(answer.probabilities) == list(question.options)
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_an_answer_depends_on_neither_its_batch_nor_the_threads(tiny, tmp_path):
    others = [about(f"Mill {number} burned.", "A mill burned. " * number) for number in range(1, 30, 7)]
    together = engine_in(tmp_path, threads=3).answer([*others, Inquiry.of("q", "text", YES_NO), CLAIM])
    assert together[-1:] == engine_in(tmp_path, threads=1).answer([CLAIM])
    assert together[-1] != together[0]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (Inquiry.of("q", "我要退款。", YES_NO), "its model cannot read this language"),
        (about("Το πλοίο βυθίστηκε.", "The ferry sank."), "its model cannot read this language"),
        (about("word " * 100, "text"), "the claim is too long for its model"),
        (
            Inquiry.of("q", "text", Question("choice", "?", dict.fromkeys(map(str, range(21))))),
            "it takes at most 20 options",
        ),
        (Inquiry.of("q", "text", Question("noul", "word " * 200)), "the question is too long for its model"),
        (Inquiry.of("q", "text", Question("noul", None, {"true": None})), "the question is empty"),
        (Inquiry.of("q", "Many words. " * 9000, YES_NO), "the state is too long for its model"),
    ],
)
def test_it_says_why_it_abstains_and_answers_the_rest(tiny, query, reason):
    abstention, answer = tiny.answer([query, CLAIM])
    assert abstention == Opinion(reason=reason)
    assert answer.signals


def test_the_shipped_calibration_weighs_the_signals_that_a_reading_has(tiny):
    features = features_of(tiny.answer([CLAIM])[0], CLAIM)
    shipped = json.loads(SHIPPED.read_text())["calibrations"]
    assert [set(entry["weights"]) for entry in shipped] == [set(features)] * 2


@pytest.mark.parametrize(
    ("passage", "may_confirm"),
    [
        ("The café of Señor Ruiz closed in _May_, after 3/4 of its guests had left.", True),
        ("The limit is set in src/upload/limits.ts, and read at start.", False),
        ('Set "retry": { "count": 3 } to try again.', False),
        ("The upload is deleted after thirty minutes: 파일 삭제.", False),
    ],
)
def test_it_may_confirm_only_on_prose_in_its_languages(tiny, passage, may_confirm):
    assert tiny.answer([about("Uploads are kept.", passage)])[0].may_confirm is may_confirm


def test_a_model_with_two_labels_in_any_order_runs(tmp_path):
    answers = []
    for labels in (("ENTAILMENT", "not_entailment"), ("not_entailment", "entailment")):
        write_tiny_model(tmp_path, labels=labels)
        answers += engine_in(tmp_path).answer([CLAIM])
    assert answers[0].probabilities["true"] == pytest.approx(answers[1].probabilities["false"])
    assert answers[0].signals["contradiction"] == 0


def test_its_identity_follows_the_weights_and_not_their_folder(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_tiny_model(tmp_path / name, seed=seed)
    a, b, c = (engine_in(tmp_path / name).identity for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_model_is_named_with_its_setting(tmp_path, file):
    write_tiny_model(tmp_path)
    (tmp_path / file).write_bytes(b"damaged")
    (reply,) = engine_in(tmp_path).answer([CLAIM])
    assert isinstance(reply, SetupError)
    assert re.search(f"{tmp_path}.*judge.local.model_en", str(reply))


@pytest.mark.parametrize("unfit", [{"model_type": "t5"}, {"labels": ("positive", "negative")}])
def test_another_kind_of_model_is_refused(tmp_path, unfit):
    write_tiny_model(tmp_path, **unfit)
    with pytest.raises(SetupError, match="only DeBERTa-v3 models that have an entailment label"):
        engine_in(tmp_path).describe()


def test_a_model_that_cannot_be_fetched_is_a_fault_of_setup():
    engine = LocalEngine(LocalSettings())
    assert engine.describe().endswith("(fetched on first use)")
    assert "could not be fetched" in engine.answer([CLAIM])[0].fault


def test_the_encoder_is_not_taken_for_a_judge():
    assert LocalEngine(LocalSettings(encoder="")).describe() == LocalEngine(LocalSettings()).describe()


def test_settings_that_name_the_former_defaults_get_the_present_one():
    former = {"model_en": "cross-encoder/nli-MiniLM2-L6-H768", "question_model": "google/flan-t5-base"}
    assert LocalSettings.model_validate(former) == LocalSettings()


@pytest.mark.models
def test_the_end_of_a_long_text_is_read(real):
    filler = " ".join(list(ENGLISH.values())[5:] * 6)
    queries = [
        about("Ice destroyed the landing stage.", f"{filler} {ENGLISH['AB-001-004']}"),
        about("Ice destroyed the landing stage.", filler),
        Inquiry.of("q", f"{filler} The customer asks for a refund.", YES_NO),
    ]
    at_the_end, absent, general = real.answer(queries)
    assert at_the_end.probabilities["true"] > 0.5 > absent.probabilities["true"]
    assert general.probabilities["true"] > 0.5


@pytest.mark.models
def test_a_claim_is_found_anywhere_in_a_passage_of_the_other_language(real):
    filler = " ".join(list(ENGLISH.values())[5:] * 2)
    passages = [f"{filler} The king sent nine warships to the island.", filler]
    backed, absent = real.answer([about("国王向岛上派了九艘军舰。", passage) for passage in passages])
    assert backed.probabilities["true"] > 0.5 > absent.probabilities["true"]
    assert not absent.may_confirm


@pytest.mark.models
def test_an_invented_clause_shows_beside_a_true_one(real):
    claim = "The old mill burned down in the night, and the miller was arrested for starting the fire."
    (answer,) = real.answer([about(claim, "One night a fire destroyed the old mill.")])
    assert answer.signals["strongest_clause"] > 0 > answer.signals["weakest_clause"]


@pytest.mark.models
def test_a_yes_or_no_question_in_chinese(real):
    question = Question("noul", "客户是否要求退款？")
    yes, no = real.answer(
        [Inquiry.of("q", state, question) for state in ("你们多收了钱，请退款。", "谢谢，一切都好。")]
    )
    assert yes.probabilities["true"] > 0.5 > no.probabilities["true"]
