"""From a backlog to a clean wiki, with the user's own agent as the judge."""

import dataclasses
import json
import shutil

import pytest

from memex_harness import open_wiki
from memex_harness.audit.verdict_matching import attach_verdicts
from memex_harness.judge.by_hand import skill_request
from memex_harness.judge.engines import worksheet
from memex_harness.store.verdicts import Verdicts
from tests.judges import Response, chat_reply, worksheet_reply
from tests.wikis import ENGLISH, Wiki

pytest_plugins = ["tests.judges"]

SOLD = "The stone bridge can raise money for the villagers"
BELL = "The ferry had a brass bell from a foundry in Leeds."
QUOTE = "the finest vessel that ever sailed these waters"


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


@pytest.fixture
def notes(tmp_path):
    """An LLM wiki whose page names its source, and cites nothing."""
    wiki = Wiki(tmp_path / "notes")
    for name, text in {
        "raw/ferry.md": "\n\n".join(ENGLISH.values()),
        "wiki/ferry.md": f"---\nsources: [ferry.md]\n---\n# Ferry\n\n{BELL}\n\n"
        "Floes put an end to the [[river]] service.\n\n"
        "A plumber constructed the [[boat]] out of pine.\n\nThe tale has a melancholy charm about it.",
    }.items():
        (wiki.root / name).parent.mkdir(parents=True)
        (wiki.root / name).write_text(f"{text}\n")
    return wiki


def request(wiki, *flags):
    done = wiki.run("skill", "claims", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def answer(wiki, words, *flags, **said):
    (item,) = (item for item in request(wiki, "--all", *flags)["items"] if words in item["claim"])
    return wiki.run("skill", "answer", input=json.dumps({"answers": [{"id": item["id"][:6]} | said]}))


def issues(wiki):
    return [found for found in wiki.scan() if found["severity"] != "info"]


def statuses(wiki):
    traces = map(json.loads, wiki.run("trace", "--format", "jsonl").stdout.splitlines())
    return [(trace["status"], trace["evidence"][:1]) for trace in traces]


def test_a_page_is_read_once_against_its_whole_source_and_mended(notes):
    asked = request(notes)
    assert {item["in"] for item in asked["items"]} == {"whole"}
    assert [item.get("sources") for item in asked["items"]] == [["raw/ferry.md"], None, None, None]
    assert "\n".join(asked["passages"].values()).split("\n") == list(ENGLISH.values())
    assert {place for item in asked["items"] for place in item["places"]} <= asked["passages"].keys()
    said = [
        {"answer": "confirmed"},
        {"answer": "cleared", "evidence": "the ice crushed the landing stage, and the ferry stopped"},
        {
            "answer": "confirmed",
            "evidence": "the shipwright Edwin Thorne",
            "rewrite": "A shipwright built the boat of oak",
        },
        {"answer": "comment"},
    ]
    reply = {"answers": [{"id": item["id"]} | each for item, each in zip(asked["items"], said, strict=True)]}

    assert notes.run("skill", "answer", input=json.dumps(reply)).returncode == 0

    assert [(each["id"], each["issue_type"]) for each in issues(notes)] == [
        (asked["items"][0]["id"], "UNSOURCED_CLAIM"),
        (asked["items"][2]["id"], "NOT_IN_CORPUS"),
    ]
    assert notes.run("fix", "--judged", "--write").returncode == 0
    text = (notes.root / "wiki/ferry.md").read_text()
    assert "in Leeds (unsourced).\n" in text
    assert "\nA shipwright built the [[boat]] of oak.\n" in text
    for item in request(notes)["items"]:
        assert answer(notes, item["claim"], answer="cleared", evidence="the shipwright Edwin Thorne").returncode == 0
    notes.run("tick")
    assert notes.scan() == request(notes)["items"] == []
    assert notes.run("issues", "--format", "jsonl").stdout == ""
    assert [status for status, _ in statuses(notes)] == ["comment", "traced", "traced", "comment"]
    for command in ("scan", "status"):
        assert "1 comment, 1 marked as unsourced" in notes.run(command).stdout
    assert "2 of 3 facts checked and 1 marked as unsourced" in notes.run("scan").stdout
    assert statuses(notes)[1][1] == ["raw/ferry.md:7-7"]


@pytest.mark.parametrize("field", ["description: {}", 'summary: "{}"', "description: >\n  {}"])
def test_a_summary_in_the_header_is_judged_and_mended_like_any_sentence(notes, field):
    page = notes.root / "wiki/ferry.md"
    header = f"---\n{field}\nsources: [ferry.md]\n---\n# Ferry\n"
    page.write_text(header.format("A plumber constructed the boat out of pine"))
    said = {"answer": "confirmed", "evidence": "the shipwright Edwin Thorne"}

    assert answer(notes, "plumber", **said, rewrite="").returncode == 2
    if ">" not in field:
        assert "YAML" in answer(notes, "plumber", **said, rewrite='The boat: "oak" of a shipwright').stderr
    assert answer(notes, "plumber", **said, rewrite="A shipwright built the boat of oak").returncode == 0
    notes.run("fix", "--judged", "--add-lines", "--write")

    assert page.read_text() == header.format("A shipwright built the boat of oak")
    for item in request(notes)["items"]:
        answer(notes, item["claim"], answer="cleared", evidence="the shipwright Edwin Thorne")
    notes.run("tick")
    assert notes.run("issues", "--format", "jsonl").stdout == ""


def test_a_sentence_that_the_next_one_needs_is_marked_and_not_deleted(notes):
    page = notes.root / "wiki/ferry.md"
    page.write_text(page.read_text().replace(BELL, f"{BELL} It could be heard for nine miles."))
    asked = request(notes)
    assert asked["items"][0]["following"] == "It could be heard for nine miles."
    assert asked["tokens"] > len(json.dumps(asked)) / 4

    assert answer(notes, "brass", answer="confirmed", evidence="of oak", rewrite="").returncode == 2
    assert answer(notes, "brass", answer="confirmed", rewrite="").returncode == 0
    notes.run("fix", "--judged", "--write")

    assert "in Leeds (unsourced). It could" in page.read_text()


def test_a_whole_source_is_no_evidence_for_what_it_hardly_mentions(notes):
    done = answer(notes, "brass", answer="cleared", evidence=" ".join(ENGLISH.values()))
    assert "too long" in done.stderr


def test_a_verdict_lasts_as_long_as_its_evidence(notes):
    source = notes.root / "raw/ferry.md"
    answer(notes, "Floes", answer="cleared", evidence="the ice crushed the landing stage")
    source.write_text(f"A preface.\n\n{source.read_text()}")
    assert statuses(notes)[1][0] == "traced"
    source.write_text(source.read_text().replace("for good", "for a week"))
    assert statuses(notes)[1][0] == "uncertain"


@pytest.mark.parametrize("marked", ["Leeds (own view).", "Leeds. (Unsourced) The ferry had a horn from Hull."])
def test_the_mark_ends_the_issue_of_its_own_sentence(notes, marked):
    page = notes.root / "wiki/ferry.md"
    answer(notes, "bell", answer="confirmed")
    page.write_text(page.read_text().replace("Leeds.", marked))
    assert issues(notes) == []
    if "horn" in marked:
        answer(notes, "horn", answer="confirmed")
        assert ["horn" in each["content"] for each in issues(notes)] == [True]


@pytest.mark.parametrize("end", ['called "Tom."', "(of tin, lead, etc.)"])
def test_a_mark_after_the_stop_is_no_sentence_of_its_own(notes, end):
    page = notes.root / "wiki/ferry.md"
    page.write_text(page.read_text().replace("in Leeds.", f"in Leeds {end}"))
    answer(notes, "bell", answer="confirmed")
    notes.run("fix", "--judged", "--write")
    assert "(unsourced)" in page.read_text()
    assert "3 of 4 facts checked and 1 marked as unsourced" in notes.run("scan").stdout


def test_a_marked_sentence_is_not_taken_for_a_link_with_its_old_words(notes):
    page = notes.root / "wiki/ferry.md"
    page.write_text(f"{page.read_text()}\n## Related\n\n- [{BELL}](bell.md)\n")
    answer(notes, "bell", answer="confirmed")
    notes.run("fix", "--judged", "--write")
    assert ("(unsourced)" in page.read_text(), issues(notes)) == (True, [])


def test_an_item_s_context_is_cut_between_words(notes):
    page, very = notes.root / "wiki/ferry.md", "extraordinarily " * 9
    page.write_text(page.read_text().replace(BELL, f"Was it {very}calm? It had a bell. This rang {very}loudly."))
    (item,) = (item for item in request(notes)["items"] if "bell" in item["claim"])
    assert item["preceding"].startswith("…extraordinarily ")
    assert item["following"].endswith(" extraordinarily…")


def test_a_confidence_may_be_text_but_one_that_is_no_number_is_refused_aloud(notes):
    assert "between 0 and 1" in answer(notes, "bell", answer="confirmed", confidence=float("nan")).stderr
    assert "1 unsourced" in answer(notes, "bell", answer="confirmed", confidence="0.9").stdout


def test_a_person_is_told_where_the_closest_passages_are(notes):
    assert "[raw/ferry.md:" in notes.run("review", "--show", "unasked").stdout


def test_a_refusal_names_the_piece_of_evidence_that_is_in_no_source(notes):
    done = answer(notes, "Floes", answer="cleared", evidence=["the ice crushed", "a blizzard blew"])
    assert "the evidence “a blizzard blew” is not in" in done.stderr


def test_a_fault_in_a_traced_sentence_outlives_a_change_in_the_places_that_we_find(notes):
    page, source = notes.root / "wiki/ferry.md", notes.root / "raw/ferry.md"
    page.write_text(page.read_text().replace(BELL, "The villagers raised money for a stone bridge."))
    answer(notes, "villagers", answer="partial", unbacked="raised money")
    source.write_text(source.read_text().replace("five arches", "six arches"))
    assert [each["issue_type"] for each in issues(notes)] == ["PARTLY_BACKED"]


@pytest.mark.parametrize("rewrite", ["", "Ice ended the ferry."])
def test_an_issue_that_the_judge_has_mended_does_not_pass_to_the_sentence_beside_it(notes, rewrite):
    page = notes.root / "wiki/ferry.md"
    beside = "Monks rang a brass bell from a foundry each dawn."
    false = "A brass bell from a foundry in Leeds warned sailors of fog, rocks and tides."
    page.write_text(page.read_text().replace(BELL, f"{beside} {false}"))
    answer(notes, "Leeds", answer="confirmed", rewrite=rewrite)
    answer(notes, "Monks", answer="confirmed", rewrite=beside.replace("Monks", "Nuns"))
    notes.run("fix", "--judged", "--write")
    assert ("Leeds" in page.read_text(), "Nuns" in page.read_text(), issues(notes)) == (False, True, [])


def test_a_rewrite_outlives_any_choice_of_places_in_the_same_sources(notes):
    answer(notes, "plumber", answer="partial", unbacked="the boat", rewrite="A shipwright built it of oak")
    auditor = open_wiki(notes.root).auditor
    (claim,) = (each for each in auditor.checked_claims(*auditor.scan(None)) if "plumber" in each.text)
    found_elsewhere = dataclasses.replace(claim, passage="Nobody spoke of the boat.", findings=())
    attach_verdicts([found_elsewhere], Verdicts(auditor.layout))
    assert found_elsewhere.verdict.rewrite == "A shipwright built it of oak"


def test_a_rewrite_that_is_not_made_is_named_and_its_issue_stays(wiki):
    wiki.write("ferry", "The ferry carried passengers to the moon (AB-001-002).")
    before = wiki.path("ferry").read_text()
    refused = answer(wiki, "moon", answer="confirmed", rewrite="The ferry carried (passengers")
    assert "cannot be placed safely: it leaves an unpaired (;" in refused.stderr
    (item,) = request(wiki, "--all")["items"]
    for rewrite, cause in (
        (None, "the judge gave no"),
        ("The ferry carried 999 passengers a day", "its repair would give WRONG_NUMBER"),
    ):
        reply = {"answers": [{"id": item["id"], "answer": "confirmed", "rewrite": rewrite}]}
        assert wiki.run("skill", "answer", input=json.dumps(reply)).returncode == 0
        assert f"{item['id']} stays open, since {cause}" in wiki.run("fix", "--judged", "--write").stderr
        assert (wiki.path("ferry").read_text(), [each["id"] for each in issues(wiki)]) == (before, [item["id"]])


def test_a_bad_rewrite_holds_up_no_other_in_its_paragraph(wiki):
    wiki.write("ferry", "The ferry carried passengers to the moon (AB-001-002). A dragon ate the stage (AB-001-004).")
    answer(wiki, "moon", answer="confirmed", rewrite="The ferry carried 999 passengers a day")
    answer(wiki, "dragon", answer="confirmed", rewrite="The ice crushed the landing stage")
    wiki.run("fix", "--judged", "--write")
    assert "the moon (AB-001-002). The ice crushed the landing stage (AB-001-004)." in wiki.path("ferry").read_text()


def test_an_answer_can_be_corrected_after_a_neighbour_is_rewritten_but_not_after_its_own_words_are(notes):
    page = notes.root / "wiki/ferry.md"
    page.write_text(page.read_text().replace(BELL, f"{BELL} It rang for the ice every winter."))
    bell, rang = (item["id"] for item in request(notes, "--all")["items"][:2])

    def send(name, **said):
        return notes.run("skill", "answer", input=json.dumps({"answers": [{"id": name} | said]}))

    send(rang, answer="comment")
    send(bell, answer="confirmed", rewrite="The ferry had a landing stage.")
    notes.run("fix", "--judged", "--write")
    assert "has changed" in send(bell, answer="confirmed", rewrite="").stderr
    assert send(rang, answer="confirmed").returncode == 0
    assert [each["id"] for each in issues(notes)] == [rang]


def test_the_id_of_a_sentence_that_is_gone_names_no_other(wiki):
    wiki.write("beast", "A dragon nested in the lighthouse and terrified sailors (AB-002-002).")
    (issue,) = issues(wiki)
    wiki.run("tick")
    wiki.write("beast", "The ice crushed the landing stage (AB-001-004).")
    reply = json.dumps({"answers": [{"id": issue["id"], "answer": "confirmed"}]})
    assert "no claim has this id" in wiki.run("skill", "answer", input=reply).stderr
    assert issues(wiki) == []


def test_a_page_that_cannot_be_shown_is_named_and_fails_no_other(wiki, monkeypatch):
    def failing(claim):
        return {"good": ""}[claim.slug]

    for slug in ("bad", "good"):
        wiki.write(slug, f"Floes put an end to the {slug} river service.")
    monkeypatch.setattr(worksheet, "_heading_over", failing)
    asked = json.loads(skill_request(open_wiki(wiki.root).auditor, "all"))
    assert ([item["page"] for item in asked["items"]], list(asked["left_out"])) == (["good"], ["bad"])


def test_a_sentence_is_shown_no_place_outside_its_own_sources(notes):
    (notes.root / "raw/bell.md").write_text("Ice crushed a landing stage in Leeds.\n")
    cited = "In winter the ice crushed the landing stage. ^[ferry.md]"
    (notes.root / "wiki/ferry.md").write_text(f"---\nsources: [ferry.md, bell.md]\n---\n{cited}\n")
    asked = request(notes, "--all")
    assert [item["sources"] for item in asked["items"]] == [["raw/ferry.md"]]
    assert {place for item in asked["items"] for place in item["places"]} <= asked["passages"].keys()


def test_the_mark_never_closes_a_contradiction(notes):
    page = notes.root / "wiki/ferry.md"
    answer(notes, "plumber", answer="confirmed", evidence="the shipwright Edwin Thorne")
    page.write_text(page.read_text().replace("of pine.", "of pine (unsourced)."))
    assert [each["issue_type"] for each in issues(notes)] == ["NOT_IN_CORPUS"]


def test_absence_from_excerpts_confirms_nothing_until_the_judge_has_searched(notes):
    small = ["--set", "judge.skill.context_tokens=2000", "--limit", 9]
    assert {item["in"] for item in request(notes, *small)["items"]} == {"excerpts"}
    unsearched = answer(notes, "bell", *small, answer="confirmed")
    assert "Waiting for a person" in unsearched.stdout and '"searched": true' in unsearched.stderr
    assert issues(notes) == []
    answer(notes, "melancholy", *small, answer="confirmed", searched=True)
    assert [each["issue_type"] for each in issues(notes)] == ["UNSOURCED_CLAIM"]


def test_each_passage_is_sent_once_and_a_bare_quote_not_at_all(wiki):
    claims = [f"Ice ended ferry number {word} (AB-001-004)." for word in ("one", "two")]
    wiki.write(
        "ferry",
        "\n\n".join(
            [
                *claims,
                f"> {ENGLISH['AB-002-005']} (AB-002-005)",
                "Hale said:\n\n> It is a poor sort of boat (AB-001-003)",
            ]
        ),
    )
    printed = wiki.run("skill", "claims", "--all").stdout
    assert printed.count(ENGLISH["AB-001-004"]) == 1
    assert [item["places"] for item in json.loads(printed)["items"] if "in" not in item] == [
        ["AB-001-004"],
        ["AB-001-004"],
        ["AB-001-003"],
    ]


def test_an_invented_quote_is_not_cleared_by_any_words_of_its_passage(wiki):
    wiki.write("ferry", f"> {QUOTE} (AB-001-003)")
    for evidence in ("It is a", ENGLISH["AB-001-003"]):
        assert "must hold the quote's words" in answer(wiki, QUOTE, answer="cleared", evidence=evidence).stderr
    assert "no comment" in answer(wiki, QUOTE, answer="comment").stderr
    wiki.write("ferry", "The ice crushed the landing stage (AB-001-004).")
    assert "does not bear" in answer(wiki, "ice", answer="cleared", evidence="In the winter").stderr


@pytest.mark.parametrize(
    ("edited", "stays"),
    [
        (f"{SOLD.replace('can', 'may')} (AB-001-005).", True),
        (f"{SOLD.replace('stone', '**stone**')} (AB-001-004)(AB-001-005).", True),
        ("The villagers raised money for the stone bridge (AB-001-005).", False),
    ],
)
def test_a_confirmed_claim_stays_so_until_it_is_backed(wiki, edited, stays):
    wiki.write("bridge", f"{SOLD} (AB-001-005).")
    answer(wiki, SOLD, answer="confirmed")
    wiki.write("bridge", edited)
    report = json.loads(wiki.run("tick", "--format", "json").stdout)
    assert (len(issues(wiki)), report["issues_fixed"], len(request(wiki)["items"])) == (
        (1, 0, 1) if stays else (0, 1, 0)
    )
    assert ("[ ]" in (wiki.root / "logs/butler/queue.md").read_text()) == stays


def test_an_answer_is_refused_once_its_passage_has_changed_but_not_for_an_edit_beside_it(wiki):
    wiki.write("bridge", "It was spring. They paid a dragon for the bridge (AB-001-005).")
    (item,) = (item for item in request(wiki, "--all")["items"] if "dragon" in item["claim"])
    reply = json.dumps({"answers": [{"id": item["id"], "answer": "confirmed"}]})
    wiki.write("bridge", "It was summer. They paid a dragon for the bridge (AB-001-005).")
    assert wiki.run("skill", "answer", input=reply).returncode == 0
    wiki.path("chAB-001").write_text(wiki.path("chAB-001").read_text().replace("five arches", "six arches"))
    assert "has changed" in wiki.run("skill", "answer", input=reply).stderr


def test_a_sentence_like_a_false_one_does_not_inherit_its_fault(wiki):
    sound = "The ferry carried passengers across the river (AB-001-002)."
    wiki.write("ferry", f"{sound}\n\n{sound.replace('across', 'along')}")
    answer(wiki, "along", answer="confirmed")
    wiki.write("ferry", sound)
    assert issues(wiki) == []


def test_a_cleared_claim_outlives_a_trivial_edit_and_no_other(wiki):
    claim = "Locals clubbed together to pay for a masonry crossing"
    wiki.write("bridge", f"{claim} (AB-001-005).")
    answer(wiki, claim, answer="cleared", evidence="The villagers afterwards raised money")
    wiki.write("bridge", "The locals clubbed together, to pay for a *masonry* crossing (AB-001-005).")
    assert wiki.scan() == []
    wiki.write("bridge", f"{claim.replace('masonry', 'wooden')} (AB-001-005).")
    assert wiki.scan() != []


def test_near_copies_of_a_false_claim_go_first(wiki):
    claim = "The ferry carried 240 passengers a day along the river"
    wiki.write("a", f"{claim} (AB-001-002).")
    wiki.write("b", BELL)
    wiki.write("c", f"Then {claim.lower()} (AB-001-002).")
    assert [item["page"] for item in request(wiki)["items"]] == ["b"]
    answer(wiki, claim, "a", answer="confirmed")
    assert [item["page"] for item in request(wiki)["items"]] == ["c", "b"]


def test_a_dispute_goes_to_a_judge_and_then_only_to_a_person(wiki):
    def disputed():
        return wiki.run("dispute", issue["id"][:6], "--reason", "The passage says so.")

    wiki.write("beast", "A dragon nested in the lighthouse and terrified sailors (AB-002-002).")
    (issue,) = issues(wiki)
    assert request(wiki)["items"] == []
    assert wiki.run("dispute", issue["id"], "--reason", " ").returncode == 2

    assert "until a judge rules" in disputed().stdout
    assert [(item["id"], item["dispute"]) for item in request(wiki)["items"]] == [(issue["id"], "The passage says so.")]
    answer(wiki, "dragon", answer="confirmed")
    assert wiki.run("review", "--format", "jsonl").stdout == ""

    assert "until a person rules" in disputed().stdout
    cleared = {"id": issue["id"], "answer": "cleared", "evidence": ENGLISH["AB-002-002"]}
    assert "only a person" in wiki.run("skill", "answer", input=json.dumps({"answers": [cleared]})).stderr
    assert json.loads(wiki.run("review", "--format", "jsonl").stdout)["id"] == issue["id"]
    wiki.run("review", "--confirm", issue["id"])
    assert "a person has confirmed" in disputed().stderr
    assert [each["id"] for each in issues(wiki)] == [issue["id"]]


def test_a_fault_of_form_is_disputed_before_a_person(wiki):
    wiki.write("ferry", "The ice crushed the landing stage [AB-001-004].")
    (issue,) = issues(wiki)
    assert "until a person rules" in wiki.run("dispute", issue["id"], "-m", "House style.").stdout
    wiki.run("review", "--clear", issue["id"])
    assert issues(wiki) == []


def test_a_dry_run_needs_no_engine_and_the_budget_counts_reported_usage(notes, server):
    plan = json.loads(notes.run("deep", "--dry-run", "--format", "json").stdout)
    assert plan["least_cost"] == pytest.approx((3 * plan["tokens_in"] + 15 * plan["tokens_out"]) / 1e6)
    assert plan["tokens_in"] > len("".join(ENGLISH.values())) / 4

    def reply(body):
        usage = {"prompt_tokens": 100_000, "completion_tokens": 0}
        return Response(chat_reply(worksheet_reply(json.loads(body["messages"][-1]["content"]))) | {"usage": usage})

    server.always = reply
    chat = [f"--set=judge.chat.{each}" for each in (f"url={server.url}", "model=m", "input_price=10", "batch_size=1")]
    report = json.loads(notes.run("deep", "--engine", "chat", *chat, "--format", "json").stdout)
    assert (report["cost"], report["tokens"], report["deferred"]) == (1, 100_000, 3)


def test_what_a_scan_paid_for_outlives_the_cache_and_is_moved_out_of_it(wiki, server, private_home):
    wiki.write("ferry", "Floes put an end to the river service.")
    chat = ["--deep", "--set=judge.engines=['chat']", f"--set=judge.chat.url={server.url}", "--set=judge.chat.model=m"]
    first = wiki.scan(*chat)
    (state,) = private_home.glob("state/memex-harness/wikis/*")
    for file in state.glob("*.jsonl"):
        file.rename(private_home / "cache/memex-harness/wikis" / state.name / file.name)
    assert wiki.scan(*chat) == first
    shutil.rmtree(private_home / "cache")
    assert (wiki.scan(*chat), len(server.requests)) == (first, 1)


def test_a_sample_gives_each_kind_apart_and_says_what_it_leaves_out(notes):
    lines = ["Ice ended the ferry. ^[ferry.md:7]", "Mars has two small moons. ^[https://example.org/mars]"]
    (notes.root / "wiki/other.md").write_text("\n\n".join(lines))
    notes.run("sample")
    items = request(notes, "--sample")["items"]
    cleared = {"answer": "cleared", "evidence": "the ferry stopped"}
    reply = [{"id": item["id"]} | ({"answer": "confirmed"} if "in" in item else cleared) for item in items]
    notes.run("skill", "answer", input=json.dumps({"answers": reply}))

    said = notes.run("sample").stdout

    for part in ("About 20% of the facts", "Cited prose, about 1: 100%", "Uncited prose, about 4: 0%", "Left out"):
        assert part in said


@pytest.mark.models
def test_the_local_model_clears_a_paraphrase_and_doubts_a_reversal_but_opens_no_issue(notes):
    (notes.root / "raw/ferry.md").write_text(
        "The council voted to keep the ferry, because the bridge was too costly.\n\n"
        "The miller welcomed the plan for a wider landing stage beside the old mill.\n"
    )
    (notes.root / "wiki/ferry.md").write_text(
        "---\nsources: [ferry.md]\n---\nA bridge would have been too expensive, so the ferry stayed.\n\n"
        "Beside the old mill a wider landing stage was a plan that the miller detested.\n\n"
        "A bridge would have been too expensive for Leeds, so the ferry stayed.\n"
    )
    assert [status for status, _ in statuses(notes)] == ["uncertain", "traced", "uncertain"]
    traces = map(json.loads, notes.run("trace", "--deep", "--format", "jsonl").stdout.splitlines())
    assert [trace["status"] for trace in traces] == ["traced", "uncertain", "uncertain"]


def test_a_judge_can_take_its_rewrite_back(notes):
    pine, oak = "A plumber constructed the boat out of pine.", "A plumber constructed the boat out of oak."
    for old, new in ((pine, oak), (oak, pine)):
        assert answer(notes, old, answer="partial", unbacked=old.split()[-1], rewrite=new).returncode == 0
        notes.run("fix", "--judged", "--write")
    notes.run("fix", "--judged", "--write")
    assert pine in [item["claim"] for item in request(notes, "--all")["items"]]
    assert not issues(notes)
