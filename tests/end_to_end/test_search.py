import json
import os

import pytest

from tests.brains import Brain, page
from tests.wikis import CHINESE, ENGLISH, Wiki


def search(wiki, query, *options):
    done = wiki.run("search", query, "--format", "json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def brain(tmp_path):
    brain = Brain(tmp_path)
    brain.write("people/maren", page("## State\nShe runs the bakery.", "- **2030-02-11** | Maren Holt sold the van"))
    brain.write("a/fair", page("Maren Holt judged the loaves. The van was late.", title="Fair with Maren Holt"))
    brain.write("人物/林秀英", page("她在粮仓办学。", "- **2031-04-01** | 镇志 — 林秀英捐出了石板", title="林秀英"))
    return brain


@pytest.mark.parametrize(
    ("language", "query", "pn", "texts"),
    [("en", "crushing ice", "AB-001-004", ENGLISH), ("zh", "浮冰 碼頭", "001-004", CHINESE)],
)
def test_a_memex_wiki_gives_source_paragraphs_with_their_pns(tmp_path, language, query, pn, texts):
    wiki = Wiki.create(tmp_path, language)
    assert [(hit["pn"], hit["text"]) for hit in search(wiki, query, "-n", 1)] == [(pn, texts[pn])]
    assert wiki.run("search", pn).stdout.split()[0] == pn


def test_the_querys_own_phrase_comes_before_a_shorter_paragraph_with_its_words(tmp_path):
    texts = {"001-001": "All is the sea.", "001-002": "He cried that the sea is all, and he wept."}
    wiki = Wiki.create(tmp_path, paragraphs=texts)
    assert [hit["pn"] for hit in search(wiki, "The sea is all")] == ["001-002", "001-001"]


@pytest.mark.parametrize(
    ("query", "slug", "zone"),
    [
        ("Maren Holt", "people/maren", "compiled_truth"),
        ("who is maren holt?", "people/maren", "compiled_truth"),
        ("Maren sold van", "people/maren", "timeline"),
        ("林秀英是谁", "人物/林秀英", "compiled_truth"),
        ("林秀英 石板", "人物/林秀英", "timeline"),
    ],
)
def test_a_name_gives_the_summary_and_an_event_its_entry(brain, query, slug, zone):
    first = search(brain, query)[0]
    assert (first["page"], first["zone"]) == (slug, zone)


def test_the_weight_of_compiled_truth_is_a_setting(brain):
    assert [(hit["zone"], hit["score"]) for hit in search(brain, "van")] == [("compiled_truth", 2), ("timeline", 1)]
    assert search(brain, "van", "--set", "brain.truth_weight=0.5")[0]["zone"] == "timeline"


def test_results_follow_an_edit_that_keeps_size_and_time_and_a_deletion(brain):
    assert search(brain, "sold")
    path = brain.path("people/maren")
    before = path.stat()
    brain.replace("people/maren", "sold", "lent")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (search(brain, "sold"), search(brain, "lent")[0]["line_no"]) == ([], 13)
    path.unlink()
    assert search(brain, "lent") == []
    assert not (brain.root / ".harness").exists()


def test_a_bad_page_is_named_and_the_rest_are_searched(brain):
    brain.path("broken").write_bytes(b"\xff van")
    brain.write("deep", ">" * 500 + " van")
    for _ in range(2):
        done = brain.run("search", "van")
        assert "people/maren:13" in done.stdout
        assert "broken.md" in done.stderr
        assert "deep.md" in done.stderr


def test_a_query_with_no_words_is_an_error(brain):
    done = brain.run("search", "?!")
    assert (done.returncode, done.stderr) == (2, "harness: the query has no words\n")
