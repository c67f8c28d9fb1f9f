import json
import os
import shutil
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from memex_harness.formats.discovery import find_layout
from memex_harness.ops import status as status_module
from memex_harness.settings import Settings
from memex_harness.store.sample import Drawn, Sample, save_sample
from memex_harness.store.verdicts import PERSON, Verdict, Verdicts
from memex_harness.sweep.tick import tick
from memex_harness.wiki import Wiki as OpenWiki
from tests.daemons import FABRICATED, SOUND
from tests.llm_wikis import BISQUE, INVENTED, LlmWiki
from tests.wikis import Wiki, harness

IMPATIENT = [f"--set=daemon.{each}" for each in ("late_seconds=0", "poll_seconds=0.1", "batch_wait_seconds=0")]


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("Ferry", FABRICATED)
    wiki.write("Bridge", SOUND)
    return wiki


def run_tick(wiki, **options):
    tick(OpenWiki(find_layout(wiki.root, Settings()), Settings()), **options)


def status(wiki, *options):
    done = wiki.run("status", "--format", "json", *options)
    record = json.loads(done.stdout)
    assert done.returncode == (0 if record["ok"] else 1)
    return record


def test_a_wiki_that_was_never_ticked_needs_attention_and_is_left_alone(wiki):
    assert "no tick has run" in status(wiki)["alerts"][0]
    assert not (wiki.root / "logs/harness").exists()


def test_every_format_shows_the_queues(wiki):
    run_tick(wiki)
    line = '{"page": "Bridge"}\n'
    (wiki.root / "logs/butler/actions.jsonl").write_text(line)
    record = status(wiki)
    assert record["ok"]
    assert record["last_tick"]["pages_scanned"] == 2
    assert record["log_lag"] == {"actions": 1, "bytes": len(line)}
    assert record["issues"]["open_by_type"] == {"FABRICATED_QUOTE": 1}
    assert record["tasks"] == {"unclaimed": 1, "claimed": 0, "pages_to_repair": 1}
    assert "1 FABRICATED_QUOTE" in wiki.run("status").stdout
    families = text_string_to_metric_families(wiki.run("status", "--format", "prometheus").stdout)
    assert {family.name: family.samples[0].value for family in families}["memex_harness_log_lag_actions"] == 1


def test_a_judged_sample_gives_an_estimate_and_a_damaged_one_an_alert(wiki):
    run_tick(wiki)
    assert "`harness sample`" in wiki.run("status").stdout
    layout, drawn = find_layout(wiki.root, Settings()), [("ferry", f"key{number}") for number in range(20)]
    save_sample(
        layout, Sample(ts="2030-01-02T00:00:00Z", seed=0, facts={"cited": 500}, drawn=[Drawn(*each) for each in drawn])
    )
    outcomes = ["cleared"] * 18 + ["confirmed"] * 2
    Verdicts(layout).record(
        Verdict(key=key, page=page, outcome=outcome, by=PERSON)
        for (page, key), outcome in zip(drawn, outcomes, strict=True)
    )
    assert "about 90% of the facts hold (95% interval: 70% to 97%; 20 judged" in wiki.run("status").stdout
    assert json.loads(wiki.run("status", "--format", "json").stdout)["sample"]["holding"] == 18
    (layout.harness_dir / "sample.jsonl").write_text("{")
    assert "sample.jsonl:1: damaged" in wiki.run("status").stdout


def test_no_tick_on_record_is_an_alert(wiki):
    run_tick(wiki)
    shutil.rmtree(find_layout(wiki.root, Settings()).cache_dir)
    done = wiki.run("status")
    assert (done.returncode, "no tick is on record" in done.stdout) == (1, True)


def test_late_work_is_an_alert(wiki):
    run_tick(wiki, is_due=lambda backlog: False)
    assert status(wiki)["pending"]["pages"] == 2
    actions = wiki.root / "logs/butler/actions.jsonl"
    actions.write_text('{"page": "Bridge"}\n')
    os.utime(actions, (0, 0))
    time.sleep(0.2)
    alerts = " ".join(status(wiki, *IMPATIENT)["alerts"])
    assert all(cause in alerts for cause in ("no tick has finished", "for its scan", "unread lines"))


def test_a_page_that_cannot_be_checked_is_an_alert(wiki):
    wiki.path("Bridge").write_bytes(b"caf\xe9")
    run_tick(wiki)
    (alert,) = status(wiki)["alerts"]
    assert "Bridge.md" in alert


def test_a_repair_that_was_given_up_waits_for_a_person(wiki):
    queue = wiki.root / "logs/butler/queue.md"
    for _ in range(Settings().sweep.max_attempts + 1):
        run_tick(wiki)
        queue.write_bytes(queue.read_bytes().replace(b"- [ ]", b"- [x]"))
    record = status(wiki)
    assert (record["ok"], record["waiting_for_person"]["pages"]) == (False, ["Ferry"])


def test_the_system_services_last_tick_is_seen_from_another_cache(wiki, tmp_path, monkeypatch):
    with monkeypatch.context() as in_service:
        in_service.setenv("XDG_CACHE_HOME", str(tmp_path / "var-cache"))
        run_tick(wiki)
    layout = find_layout(wiki.root, Settings())
    assert status_module.read_status(layout, Settings()).last_tick is None
    monkeypatch.setattr(status_module, "_SYSTEM_CACHES", tmp_path / "var-cache")
    assert status_module.read_status(layout, Settings()).last_tick.pages_scanned == 2


def test_a_listed_wiki_without_a_corpus_hides_no_other(wiki, tmp_path):
    bare = Wiki.create(tmp_path / "bare")
    shutil.rmtree(bare.path("any").parent)
    config = tmp_path / "harness.toml"
    config.write_text("".join(f'[[wikis]]\npath = "{each.root}"\n' for each in (bare, wiki)))
    done = harness("status", "--config", config, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["wiki"]) == (2, str(wiki.root))
    assert f"{bare.root}: no corpus" in done.stderr


def test_it_leads_with_the_sentences_and_names_the_critical_issues_that_were_dismissed(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "llm")
    wiki.write(
        "wiki/kiln.md", f"{BISQUE} ^[kiln.md:6]\n\n> {INVENTED} ^[dyes.md:3]\n\n{INVENTED} ^[https://example.org/a]\n"
    )
    wiki.tick()
    lines = wiki.run("status").stdout.splitlines()
    assert lines[1].split(None, 1) == ["Sentences", "1 traced, 0 uncertain, 1 unbacked, 1 unchecked, 0 comment"]
    assert "1 unchecked: " in lines[2] and "example.org" in lines[2]
    (issue,) = (
        each for each in json.loads(wiki.run("issues", "--format", "json").stdout) if each["severity"] != "info"
    )
    wiki.run("dismiss", issue["id"], "--reason", "A song.")
    assert f"{issue['id']} FABRICATED_QUOTE in wiki/kiln: A song." in wiki.run("status").stdout
    metrics = wiki.run("status", "--format", "prometheus").stdout
    assert f'memex_harness_sentences{{status="traced",wiki="{wiki.root}"}} 1.0' in metrics
    assert f'memex_harness_dismissed_critical_issues{{wiki="{wiki.root}"}} 1.0' in metrics
