"""The judge sees its rewrites in their place before they are made."""

import json

import pytest

from tests.wikis import Wiki


def answered(wiki, said):
    """`said` has an answer for some words of each claim. Gives what is printed, and the claims' ids."""
    items = json.loads(wiki.run("skill", "claims", "--all", "ferry").stdout)["items"]
    ids = [next(item["id"][:6] for item in items if words in item["claim"]) for words in said]
    answers = [{"id": name} | each for name, each in zip(ids, said.values(), strict=True)]
    done = wiki.run("skill", "answer", input=json.dumps({"answers": answers}))
    assert done.returncode == 0, done.stderr
    return done.stdout, ids


def partly(unbacked, rewrite):
    return {"answer": "partial", "unbacked": unbacked, "rewrite": rewrite}


def test_a_list_is_shown_as_it_will_read_after_all_its_rewrites(tmp_path):
    wiki = Wiki.create(tmp_path)
    body = (
        "## Bees\n\nThe monks kept hives.\n\n## The end\n\nTwo things befell it:\n\n"
        "- Ice crushed the landing stage at midnight (AB-001-004)\n- A dragon ate the oars (AB-001-004)"
    )
    page = wiki.write("ferry", body)
    cut = {"answer": "confirmed", "rewrite": ""}

    printed, ids = answered(wiki, {"Ice": partly("at midnight", "Ice crushed the landing stage"), "dragon": cut})

    assert printed.partition("== ")[2].splitlines() == [
        f"docs/wiki/pages/xx/ferry.md: {' '.join(ids)}",
        "  ## The end",
        "  Two things befell it:",
        "+ - Ice crushed the landing stage (AB-001-004)",
    ]
    assert body in page.read_text()
    again = {"answers": [{"id": ids[1]} | cut | {"rewrite": "The ferry stopped for good"}]}
    assert "+ - The ferry stopped for good" in wiki.run("skill", "answer", input=json.dumps(again)).stdout


@pytest.mark.parametrize(
    ("language", "body", "dropped", "invented", "rewrite"),
    [
        (
            "en",
            "The ferry, a boat of oak from the northern hills, with a purple sail, did not sail in fog (AB-001-002).",
            "a boat of oak from the northern hills",
            "purple",
            "The ferry did not sail in fog",
        ),
        (
            "zh",
            "渡船的木料取自北山的老樟树，挂着紫色风帆，遇到大雾就不开船（001-002）。",
            "的木料取自北山的老樟树",
            "紫色",
            "渡船遇到大雾就不开船",
        ),
    ],
)
def test_dropped_words_are_named_only_if_a_source_has_them(tmp_path, language, body, dropped, invented, rewrite):
    wiki = Wiki.create(tmp_path, language)
    wiki.write("ferry", body)
    printed, _ = answered(wiki, {dropped: partly(dropped, rewrite)})
    (note,) = (line for line in printed.splitlines() if line.startswith("!"))
    assert dropped in note and "001-001: " in note and invented not in note


def test_a_heading_that_repeats_the_fault_is_named(tmp_path):
    wiki = Wiki.create(tmp_path)
    wiki.write("ferry", "## The flood\n\nA flood crushed the landing stage in the winter (AB-001-004).")
    printed, _ = answered(wiki, {"flood": partly("flood", "Ice crushed the landing stage in the winter")})
    assert "stay in the heading “The flood”" in printed


def test_a_rewrite_that_a_scan_faults_is_named_at_once(tmp_path):
    wiki = Wiki.create(tmp_path)
    wiki.write("ferry", "It carried 240 happy passengers a day across the river (AB-001-002).")
    printed, (name,) = answered(wiki, {"happy": partly("happy", "It carried 420 passengers a day across the river")})
    assert f"! {name} will not be put in, since it would give WRONG_NUMBER" in printed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[[hale|Captain Hale]]", "[[edwin-thorne|Edwin Thorne]]"),
        ("[Captain Hale](hale.md)", "[Edwin Thorne](edwin-thorne.md)"),
        ("Captain Hale", "Edwin Thorne"),
    ],
)
def test_a_corrected_name_is_linked_once_it_has_a_page(tmp_path, old, new):
    wiki = Wiki.create(tmp_path)
    wiki.write("hale", "A captain.")
    wiki.write("ferry", f"{old} built the ferry of oak (AB-001-001).")
    answered(wiki, {"Hale": {"answer": "confirmed", "rewrite": "Edwin Thorne built the ferry of oak"}})
    assert "\n+Edwin Thorne built" in wiki.run("fix", "--judged").stdout
    wiki.write("edwin-thorne", "A shipwright.")
    assert f"\n+{new} built" in wiki.run("fix", "--judged").stdout


def test_a_corrected_chinese_name_is_linked(tmp_path):
    wiki = Wiki.create(tmp_path, "zh")
    for name in ("老周", "沈万山", "渡船"):
        wiki.write(name, "待写。")
    wiki.write("ferry", "渡船是[[老周]]用北山的老樟树造的（001-001）。")
    printed, _ = answered(wiki, {"老周": {"answer": "confirmed", "rewrite": "渡船是沈万山用北山的老樟树造的"}})
    assert "+ 渡船是[[沈万山]]用" in printed
