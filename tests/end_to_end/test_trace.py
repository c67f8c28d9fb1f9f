import json

import pytest

from tests.llm_wikis import BISQUE, INVENTED, LlmWiki
from tests.tiny_model import write_tiny_encoder, write_tiny_model
from tests.wikis import Wiki, harness

MILL = "The miller grinds rye.\n\nA ferry crosses the river every morning.\n\nBees are kept in the orchard.\n"


def traces(wiki, *arguments):
    done = harness("trace", "--wiki", wiki.root, "--format", "jsonl", *arguments)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def translated_wiki(root):
    pages = {"raw/mill.md": MILL, "wiki/渡口.md": "---\nsource: raw/mill.md\n---\n每天早晨有渡船过河。\n"}
    return LlmWiki.of(root, pages)


def test_each_sentence_has_a_line_whose_span_ignores_the_bom_and_line_ends(tmp_path):
    text = f"---\nsources: [kiln.md]\n---\n# Kiln\n\n{BISQUE}\n\n- {INVENTED}\n"
    wiki = LlmWiki.compiled(tmp_path)
    wiki.write("wiki/kiln.md", "\ufeff" + text.replace("\n", "\r\n"))
    done, lines = traces(wiki)
    assert done.returncode == 0
    assert [(line["path"], text[slice(*line["span"])], line["status"]) for line in lines] == [
        ("wiki/kiln.md", BISQUE, "traced"),
        ("wiki/kiln.md", INVENTED, "uncertain"),
    ]
    assert lines[0]["evidence"][0] == "sources/kiln.md:6-6"
    assert traces(wiki)[1] == lines


def test_an_uncited_sentence_of_a_memex_wiki_is_found_in_the_book(tmp_path):
    wiki = Wiki.create(tmp_path, "en", {"AB-001-001": "The ferry carried salt and wool across the sound each spring."})
    wiki.write("ferry", "Each spring the ferry carried wool and salt across the sound.")
    assert [(line["status"], line["evidence"]) for line in traces(wiki)[1]] == [("traced", ["AB-001-001"])]


def test_with_deep_the_encoder_places_a_sentence_that_shares_no_word(tmp_path):
    wiki = translated_wiki(tmp_path / "wiki")
    write_tiny_model(judge := tmp_path / "judge")
    write_tiny_encoder(encoder := tmp_path / "encoder", alike=[("渡", "ferry"), ("河", "river"), ("早", "morning")])
    chosen = [f"--set=judge.local.{key}={judge}" for key in ("model_en", "model_zh")]
    assert traces(wiki)[1][0]["evidence"] == []
    _, (line,) = traces(wiki, "--deep", f"--set=judge.local.encoder={encoder}", *chosen)
    assert line["evidence"][0] == "raw/mill.md:3-3"
    assert traces(wiki)[1][0]["evidence"] == []


def test_an_encoder_that_cannot_be_used_is_named_and_stops_nothing(tmp_path):
    done, (line,) = traces(translated_wiki(tmp_path), "--deep", f"--set=judge.local.encoder={tmp_path}/gone")
    assert (done.returncode, line["status"]) == (2, "uncertain")
    assert "gone: not a model" in done.stderr


@pytest.mark.models
def test_the_real_encoder_places_a_translated_sentence(tmp_path):
    assert traces(translated_wiki(tmp_path), "--deep")[1][0]["evidence"][0] == "raw/mill.md:3-3"
