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


def test_a_new_citation_is_shown_too(tmp_path):
    wiki = Wiki.create(tmp_path)
    wiki.write("ferry", "One frozen winter put an end to the crossing (AB-001-001).")
    better = {"answer": "confirmed", "place": "AB-001-004", "evidence": "the ferry stopped for good"}
    printed, _ = answered(wiki, {"frozen": better})
    assert "+ One frozen winter put an end to the crossing (AB-001-004)." in printed


def test_the_rewrite_of_a_sentence_mends_the_misquote_in_it(tmp_path):
    wiki = Wiki.create(tmp_path)
    wiki.write(
        "ferry", 'In the winter of 1911 "the ice smashed up the landing stage", and the ferry sank (AB-001-004).'
    )
    mended = 'In the winter of 1911 "the ice crushed the landing stage", and the ferry stopped'
    printed, _ = answered(wiki, {"sank": {"answer": "confirmed", "rewrite": mended}})
    assert f"+ {mended} (AB-001-004)." in printed


def test_a_fault_does_not_cling_to_one_sentence_of_its_rewrite(tmp_path):
    wiki = Wiki.create(tmp_path)
    rest = "he landing stage that the village had relied on was crushed, which ended the crossings for good."
    wiki.write("ferry", f"Ice came after t{rest}")
    mended = f"Ice came. T{rest}"
    answered(wiki, {"Ice": {"answer": "confirmed", "evidence": "the ice crushed the landing", "rewrite": mended}})
    wiki.run("fix", "--judged", "--write")
    assert mended in wiki.write("other", "None.").with_name("ferry.md").read_text()
    assert wiki.run("scan", "ferry").returncode == 0


@pytest.mark.parametrize(("words", "is_read"), [("the ice … stopped for good", True), ("the ice crushed the …", False)])
def test_a_quote_is_read_if_a_cut_may_have_changed_its_sense(tmp_path, words, is_read):
    wiki = Wiki.create(tmp_path)
    wiki.write("ferry", f"> In the winter of 1911 {words} (AB-001-004)")
    assert bool(json.loads(wiki.run("skill", "claims", "--all", "ferry").stdout)["items"]) == is_read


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


def test_a_page_is_not_linked_for_words_that_only_happen_to_spell_its_name(tmp_path):
    wiki = Wiki.create(tmp_path, "zh")
    for name in ("老周", "大雾"):
        wiki.write(name, "待写。")
    wiki.write("ferry", "渡船每天由[[老周]]运送240名乘客过河（001-002）。")
    printed, _ = answered(wiki, {"老周": partly("老周", "渡船每天运送240名乘客过河，遇到大雾就不开船")})
    assert "+ 渡船每天运送240名乘客过河，遇到大雾就不开船" in printed
