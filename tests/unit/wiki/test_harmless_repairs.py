"""A new place is certain only if the sentence is then traced, and a repair changes nothing but citations."""

import random
import re

import pytest

from memex_harness.audit.repair import repair
from memex_harness.audit.rescan import Rescan
from memex_harness.wiki import open_wiki
from memex_harness.wiki.repairs import WantedRepairs, repaired_files
from tests.llm_wikis import BISQUE, GLAZE, INVENTED, KILN, LIME, LOGBOOK, STILTS, LlmWiki
from tests.scanning import Scanning

PAGE = "wiki/concepts/page.md"
SLUG = PAGE[:-3]


@pytest.fixture
def wiki(tmp_path):
    return LlmWiki.compiled(tmp_path / "wiki")


def fixed(wiki, text, **wanted):
    wiki.write(PAGE, text)
    opened = open_wiki(wiki.root)
    survey = opened.survey()
    files = repaired_files(survey, opened.repairs(survey, WantedRepairs(**wanted)), wiki.root)
    return next((file.new for file in files if file.name == PAGE and file.new), text)


def random_sentences(chance, count):
    def word():
        return "".join(chance.choice("bdgkmprtvz") + chance.choice("aiou") for _ in range(3))

    shape = "The {} {} keeps {n} {} {} beside the {} {} of the {}."
    return [shape.format(*(word() for _ in range(7)), n=chance.randrange(11, 90)) for _ in range(count)]


def falsified(chance, sentence):
    words = sentence.split()
    changes = {4: str(int(words[4]) + 100), 3: "never keeps", 6: "turnip"}
    at = chance.choice(list(changes))
    return " ".join([*words[:at], changes[at], *words[at + 1 :]])


@pytest.mark.parametrize("seed", range(12))
def test_in_a_random_wiki_no_repair_hides_a_fault_or_spoils_a_good_citation(wiki, seed):
    chance = random.Random(seed)
    files = {name: random_sentences(chance, 25) for name in ("one.md", "two.md")}
    shift, lines, truth = chance.choice([0, 0, 4]), [], []
    for name, sentences in files.items():
        wiki.write(f"sources/{name}", "Preface.\n" * shift * (name == "one.md") + "\n".join(sentences) + "\n")
    for at in chance.sample(range(25), 10):
        name, other = chance.sample(list(files), 2)
        sentence, is_true = files[name][at], chance.random() < 0.6
        cited = chance.choice([f"{name}:{at + 1}", f"{other}:{at + 1}", f"{name}:{chance.randrange(1, 26)}"])
        lines.append(f"{sentence if is_true else falsified(chance, sentence)} ^[{cited}]")
        truth.append(f"{sentence} ^[{name}:{at + 1 + shift * (name == 'one.md')}]" if is_true else None)
    text = "---\nsources: [one.md, two.md]\n---\n" + "\n\n".join(lines) + "\n"
    for likely in (False, True):
        after = fixed(wiki, text, likely=likely).split("---\n")[2].strip().split("\n\n")
        assert all(new in (old, right) for old, new, right in zip(lines, after, truth, strict=True))
    assert sum(new == right for new, right in zip(after, truth, strict=True)) >= sum(map(bool, truth)) / 2


@pytest.mark.parametrize("seed", range(6))
def test_scanning_only_the_edited_paragraphs_gives_the_same_repairs(wiki, seed):
    chance = random.Random(seed)
    sentences = random_sentences(chance, 30)
    wiki.write("sources/one.md", "\n".join(sentences) + "\n")
    parts = ["# Title\n"]
    for at in chance.sample(range(30), 12):
        cited = chance.choice([f"{at + 1}", f"{at + 2}-{at + 1}", f"{chance.randrange(1, 31)}"])
        parts.append(chance.choice(["\n", "\n- ", " ", "\n```\ncode\n```\n"]) + f"{sentences[at]} ^[one.md:{cited}]\n")
    auditor = wiki.auditor()

    def scan(text):
        return auditor.scan_text(SLUG, text).findings

    whole, part = (repair("".join(parts), Rescan(scan, each), lambda *_: True) for each in (None, scan))
    assert whole.repairs and (part.revision.stored, part.issues()) == (whole.revision.stored, whole.issues())


@pytest.mark.parametrize("seed", range(4))
def test_a_mended_pn_leaves_the_words_and_no_brackets_within_brackets(tmp_path, seed):
    chance, scan = random.Random(seed), Scanning(tmp_path, "en", None)
    pieces = ["AB-002-004", "[AB-002-004]", "see AB-002-004", "AB-002-004 has the story", "AB-002-004, told by [[Ann]]"]
    for _ in range(8):
        opening, closing = chance.choice(["()", "[]", "（）", ("(as she said, ", ")"), ("", "")])
        text = f"Agnes Rowe taught the children to read in a loft {opening}{chance.choice(pieces)}{closing}."
        after = scan.repaired(text) if any(each.edit for each in scan(text)) else text
        if after != text:
            assert not re.search(r"\([^)]*\(", after) and ("[[Ann]]" in after) == ("[[Ann]]" in text)
            assert re.findall("[a-z]+", after) == re.findall("[a-z]+", text.replace("see ", ""))


@pytest.mark.parametrize(
    "claim",
    [
        "The Basic plan costs 40 dollars for each seat in a month.",
        "The main door of the workshop faces north onto the yard.",
    ],
)
def test_a_claim_that_differs_from_its_best_place_is_not_said_to_be_backed_by_it(wiki, claim):
    plans = [
        f"The {name} plan costs {price} dollars for each seat in a month."
        for name, price in [("Basic", 10), ("Premium", 40)]
    ]
    wiki.write(
        "sources/shop.md", "\n".join([GLAZE, *plans, "The main door of the workshop faces south onto the yard.\n"])
    )
    (finding,) = wiki.findings(f"{claim} ^[shop.md:1]")
    assert finding.rank and finding.edit is None and "is backed by" not in finding.detail


def test_a_like_sentence_at_the_cited_line_does_not_falsify_a_claim_whose_line_has_moved(wiki):
    wiki.write("sources/kiln.md", KILN.replace("The bisque", f"{BISQUE.replace('950', '600')}\n\nThe bisque"))
    text = (
        "The bisque firing climbs slowly to 950 degrees, so that trapped water can escape. ^[kiln.md:{}]\n\n"
        + GLAZE
        + " ^[kiln.md:{}]\n"
    )
    assert wiki.kinds(text.format(6, 8)) == ["WRONG_PN"] * 2
    assert fixed(wiki, text.format(6, 8), likely=True) == text.format(8, 10)


def test_the_same_lines_of_another_file_are_named(wiki):
    wiki.write("sources/copy.md", "Filler words here.\n" * 30 + "Glazed pots must never touch, as melted glaze runs.\n")
    text = "---\nsources: [kiln.md]\n---\n" + GLAZE + " ^[{0}:8]\n\n" + STILTS + " ^[{0}#L12-L13]\n"
    assert fixed(wiki, text.format("copy.md")) == text.format("kiln.md")


@pytest.mark.parametrize(
    "cited",
    [
        "[lines {0}-{0}](../../sources/kiln.md#L{0}-L{0})",
        '[line {0} of the notes](../../sources/kiln.md#L{0} "line {0}")',
        "[笔记第{0}行所记](../../sources/kiln.md#L{0})",
        '[kiln.md:{0}](../../sources/kiln.md "Notes, line {0}")',
        '[line {0}][k]\n\n[k]: ../../sources/kiln.md#L{0} "line {0}"',
        "[kiln.md:{0}](../../sources/kiln.md#L{0})",
        "(source: kiln.md, line {0})",
        "[sources/kiln.md:{0}]()",
    ],
)
def test_a_citation_keeps_its_spelling_and_its_label_agrees(wiki, cited):
    after = fixed(wiki, f"{GLAZE} {cited.format(25)}\n")
    assert after == f"{GLAZE} {cited.format(8).replace('8-8', '8').replace('L8-L8', 'L8')}\n"


def test_lines_that_back_the_sentences_before_stay_cited(wiki):
    text = f"{BISQUE} {LOGBOOK} ^[kiln.md:6]"
    assert fixed(wiki, text, likely=True).startswith(text)


def test_synthadoc_keeps_its_spelling_and_its_way_of_counting(tmp_path):
    text = f"Contents\fPreface\n{BISQUE}\nFiller.\n{GLAZE}\n" + "Filler.\n" * 9 + LOGBOOK
    files = {".synthadoc/config.toml": "", "raw_sources/kiln.txt": text, ".synthadoc/extracted/kiln.txt": text}
    wiki = LlmWiki.of(tmp_path, files)
    page = BISQUE + " ^[kiln.txt:3-3]\n\n" + GLAZE + " ^[kiln.txt:{}]\n\n" + f"{BISQUE} {LOGBOOK} " + "^[kiln.txt{}]\n"
    assert fixed(wiki, page.format("15-15", ""), added_lines=True) == page.format("5-5", ":3-3]^[kiln.txt:15-15")


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ("", " ^[kiln.md:8]\n"),
        (" [Source: kiln.md:6]", " [Source: kiln.md:8]\n"),
        (" [Kiln](../../sources/kiln.md#L6)", " ([kiln.md](../../sources/kiln.md#L8))\n"),
        ("[^1]\n\n[^1]: kiln.md:6", "[^2]\n\n[^2]: kiln.md:8\n"),
    ],
)
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_an_uncited_sentence_is_cited_in_the_wiki_s_own_style(wiki, own, added, is_elsewhere):
    above = f"{BISQUE}{own}\n\n" * bool(own)
    if is_elsewhere:
        wiki.write("wiki/concepts/other.md", above)
        above, added = "", added.replace("[^2]", "[^1]")
    assert fixed(wiki, f"{above}**{GLAZE}**\n", added_lines=True) == f"{above}**{GLAZE}**{added}"


def test_no_citation_is_added_that_would_seem_to_cover_an_untraced_sentence(wiki):
    text = f"---\nsources: [kiln.md, 制茶.md]\n---\n{INVENTED} {GLAZE}\n\n"
    text += f"{INVENTED} {GLAZE} ^[kiln.md]\n\n{BISQUE.replace('950', '700')}\n\n{LIME}"
    assert fixed(wiki, text, added_lines=True) == f"{text}^[制茶.md:13]"
