"""A judge that reads every claim: `--all`, partial answers, better passages and the sample."""

import json

import pytest

from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from memex_harness.store.sample import sampled_share
from tests.judges import Response, chat_reply
from tests.wikis import ENGLISH, Wiki

pytest_plugins = ["tests.judges"]

# Each claim with what it cites, and what a judge who is always right says of it.
CLEARED = {"answer": "cleared"}
RIGHT = {
    "The ice crushed the landing stage in the winter of 1911": ("AB-001-004", CLEARED),
    "Locals clubbed together to pay for a masonry crossing": ("AB-001-005", CLEARED),
    "The stone bridge raised money for the villagers": ("AB-001-005", {"answer": "confirmed"}),
    "A dragon nested in the lighthouse and terrified sailors": ("AB-002-002", {"answer": "confirmed"}),
    "Beekeeping came to the valley with the monks, who were silent": (
        "AB-002-001",
        {"answer": "partial", "unbacked": "who were silent"},
    ),
    "Her school had nothing to write at": (
        "AB-002-004",
        {"answer": "confirmed", "correct_pn": "AB-002-005", "evidence": "had no desks"},
    ),
}
BAD = sorted(claim for claim, (_, said) in RIGHT.items() if said is not CLEARED)


def right_answers(items):
    def answer(item):
        pn, said = RIGHT[item["claim"]]
        return {"id": item["id"], "evidence": ENGLISH[pn] * (said is CLEARED)} | said

    return {"answers": list(map(answer, items))}


def items_in(body):
    return json.loads(body["messages"][-1]["content"])["items"]


@pytest.fixture
def wiki(tmp_path, server, private_home):
    server.always = lambda body: Response(chat_reply(right_answers(items_in(body))))
    config = private_home / "config/memex-harness/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(
        '[judge]\nengines = ["chat"]\n'
        f'chat = {{url = "{server.url}", model = "m", retries = 0, batch_size = 10, context_tokens = 8000}}\n'
    )
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("valley", "\n\n".join(f"{claim} ({pn})." for claim, (pn, _) in RIGHT.items()))
    return wiki


def printed(wiki, *arguments, **options):
    done = wiki.run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def deep(wiki, *flags):
    return printed(wiki, "deep", *flags, "--format", "json")


def open_issues(wiki):
    records = map(json.loads, (wiki.root / "logs/butler/citation_issues.jsonl").read_text().splitlines())
    return {issue["content"]: issue for issue in records if issue["status"] == "open"}


def judge_by_hand(wiki, *flags):
    while items := printed(wiki, "skill", "claims", *flags, "--limit", 4)["items"]:
        done = wiki.run("skill", "answer", input=json.dumps(right_answers(items)))
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_judge_that_is_always_right_leaves_exactly_the_bad_citations_open(wiki, server, by_hand):
    flagged = {found["content"] for found in wiki.scan() if found["severity"] != "info"}
    assert flagged != set(BAD), "the scan alone must get some wrong, or this shows nothing"

    judge_by_hand(wiki, "--all") if by_hand else deep(wiki, "--all")

    assert sorted(open_issues(wiki)) == sorted(found["content"] for found in wiki.scan()) == BAD
    assert deep(wiki, "--all")["asked"] == 0
    assert len(server.requests) == (0 if by_hand else 1)


def test_a_partial_claim_is_the_last_task_and_a_named_passage_is_a_repair(wiki):
    partly, misplaced = list(RIGHT)[-2:]
    wiki.path("valley").unlink()
    wiki.write("bees", f"{partly} (AB-002-001).")
    wiki.write("school", f"{misplaced} (AB-002-004).")

    assert deep(wiki, "--all")["partial"] == 1

    issues = open_issues(wiki)
    assert (issues[partly]["issue_type"], issues[misplaced]["issue_type"]) == ("PARTLY_BACKED", "WRONG_PN")
    assert issues[misplaced]["correct_pn"] == "AB-002-005"
    first, last = (line for line in (wiki.root / "logs/butler/queue.md").read_text().splitlines() if "[ ]" in line)
    assert "AB-002-005" in first
    assert "who were silent" in last

    wiki.write("bees", f"{partly.removesuffix(', who were silent')} (AB-002-001).")
    wiki.write("school", f"{misplaced} (AB-002-005).")
    wiki.run("tick")
    assert open_issues(wiki) == {}


def test_the_judge_sees_the_place_the_neighbours_and_the_rivals(wiki):
    wiki.write("valley", "The ferry carried 240 passengers a day across the river (AB-002-003).")
    request = printed(wiki, "skill", "claims", "--all")
    (item,) = request["items"]
    assert (item["places"], item["nearby"][:3]) == (["AB-002-003"], ["AB-002-002", "AB-002-004", "AB-001-002"])
    assert request["passages"].items() <= ENGLISH.items()


def test_the_budget_goes_to_the_most_doubtful_and_a_dry_run_prices_each_depth(wiki, server):
    bands = ["--set", "scan.support_certain_below=0", "--set", "scan.support_fine_from=0.999"]
    doubts = sorted(
        (found for found in wiki.scan(*bands) if found["issue_type"] == "UNCERTAIN"), key=lambda f: f["support"]
    )
    priced = [*bands, "--set", "judge.chat.cost_per_question=0.5"]
    depths = deep(wiki, "--dry-run", *priced)["depths"]
    assert (depths["uncertain"]["least_cost"], depths["all"]["least_cost"]) == (len(doubts) / 2, len(RIGHT) / 2)

    assert deep(wiki, "--all", *priced)["deferred"] == len(RIGHT) - 2

    assert {item["claim"] for item in items_in(server.requests[0]["body"])} == {f["content"] for f in doubts[:2]}


def test_a_verdict_is_about_whoever_is_meant_and_follows_a_rename(wiki, server):
    def answer(body):
        said = (
            "cleared" if "Agnes Rowe" in json.loads(body["messages"][-1]["content"])["titles"].values() else "confirmed"
        )
        return Response(chat_reply({"answer": said, "confidence": 0.9, "evidence": "taught the children to read"}))

    server.always = answer
    wiki.path("valley").unlink()
    wiki.write("hale", "She gave lessons (AB-002-004).", kind="person\ntitle: Mrs Hale")
    deep(wiki, "--all")
    wiki.write("agnes", "She gave lessons (AB-002-004).", kind="person\ntitle: Agnes Rowe")
    deep(wiki, "--all")
    wiki.path("hale").rename(wiki.path("mrs-hale"))

    assert [(found["page"], found["severity"]) for found in wiki.scan()] == [("mrs-hale", "critical")]
    assert (deep(wiki, "--all")["asked"], len(server.requests)) == (0, 2)


def test_a_judges_doubt_raises_a_claim_for_a_person_but_takes_no_issue_away(wiki, server):
    before = {found["content"] for found in wiki.scan() if found["severity"] != "info"}
    server.always = lambda body: Response(
        chat_reply([{"id": each["id"], "answer": "unsure"} for each in items_in(body)])
    )

    deep(wiki, "--all")

    waiting = {
        entry["claim"]: entry["id"]
        for entry in map(json.loads, wiki.run("review", "--format", "jsonl").stdout.splitlines())
    }
    assert (set(open_issues(wiki)), set(waiting)) == (before, set(RIGHT) - before)
    claim = "The ice crushed the landing stage in the winter of 1911"
    assert "not in the claim" in wiki.run("review", "--partial", waiting[claim], "in the summer").stderr
    assert wiki.run("review", "--partial", waiting[claim], "in the winter").returncode == 0
    assert open_issues(wiki)[claim]["issue_type"] == "PARTLY_BACKED"


def test_claims_that_the_service_refuses_hold_up_no_others_and_then_rest(wiki, server):
    first = {item["claim"] for item in printed(wiki, "skill", "claims", "--all", "--limit", 4)["items"]}
    answer, refusal = server.always, Response({"error": {"code": "data_inspection_failed"}}, 400)
    server.always = lambda body: refusal if first & {item["claim"] for item in items_in(body)} else answer(body)

    report = deep(wiki, "--all")

    assert (report["asked"], report["failed"]) == (len(RIGHT) - 4, 4)
    server.requests.clear()
    for _ in range(3):
        wiki.run("deep", "--all")
    assert len(server.requests) == 2 * 4
    server.always = answer
    assert deep(wiki, "--all", "--set", "judge.chat.retries=1")["asked"] == 4


def test_a_claim_that_takes_the_server_down_goes_last_the_next_time(wiki, server):
    first = {item["claim"] for item in printed(wiki, "skill", "claims", "--all", "--limit", 3)["items"]}
    answer = server.always
    server.always = lambda body: Response("oops", 500) if items_in(body)[0]["claim"] in first else answer(body)
    alone = ["--all", "--set", "judge.chat.batch_size=1"]
    assert wiki.run("deep", *alone).returncode == 2
    assert deep(wiki, *alone)["asked"] == len(RIGHT) - 3


def test_users_with_caches_of_their_own_cannot_review_at_once(wiki, server, tmp_path, monkeypatch):
    def meanwhile(body):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
        others.append(wiki.run("deep", "--all"))
        return server.always(body)

    others, server.script = [], [meanwhile]
    assert deep(wiki, "--all")["asked"] == len(RIGHT)
    assert "another deep review is running" in others[0].stderr


def test_a_sample_is_seeded_and_gives_the_share_that_holds(wiki):
    def drawn(*flags):
        assert (
            printed(wiki, "sample", *flags, "--set", 'judge.engines=["local"]', "--format", "json")["estimate"] is None
        )
        return {item["claim"] for item in printed(wiki, "skill", "claims", "--sample", "--limit", 3)["items"]}

    assert drawn("--size", 3, "--seed", 1) == drawn("--size", 5, "--seed", 1) != drawn("--size", 3, "--seed", 2)

    done = wiki.run("sample", "--size", 100)

    assert "About 33% of the facts hold (95% interval: 10% to 70%)" in done.stdout
    share = sampled_share(find_layout(wiki.root, Settings()))
    assert (share.size, share.holding, share.partial, share.judges) == (6, 2, 1, ["chat"])


def test_a_person_can_judge_a_sample(wiki):
    wiki.run("sample", "--set", 'judge.engines=["local"]')
    listed = map(json.loads, wiki.run("review", "--show", "sample", "--format", "jsonl").stdout.splitlines())
    flags = [word for each in listed for word in ("--confirm" if each["claim"] in BAD else "--clear", each["id"])]
    assert wiki.run("review", *flags).returncode == 0
    assert printed(wiki, "sample", "--format", "json")["estimate"]["judges"] == ["person"]


def test_lines_of_a_file_are_passages_too(tmp_path):
    wiki = Wiki(tmp_path / "notes")
    for name, text in {
        "sources/ferry.md": "\n\n".join(ENGLISH.values()),
        "wiki/concepts/school.md": "# School\n\nThere was nothing to write at. ^[ferry.md:17]",
    }.items():
        (wiki.root / name).parent.mkdir(parents=True)
        (wiki.root / name).write_text(f"{text}\n")
    request = printed(wiki, "skill", "claims", "--all")
    (item,) = request["items"]
    answer = {"id": item["id"], "answer": "confirmed", "confidence": 0.9, "evidence": "had no desks"}

    (pn,) = (place for place in item["nearby"] if "no desks" in request["passages"][place])

    done = wiki.run("skill", "answer", input=json.dumps({"answers": [answer | {"correct_pn": pn}]}))

    assert done.returncode == 0, done.stderr
    assert pn == "sources/ferry.md:19-19"
    assert [(found["issue_type"], found["correct_pn"]) for found in wiki.scan()] == [("WRONG_PN", pn)]
