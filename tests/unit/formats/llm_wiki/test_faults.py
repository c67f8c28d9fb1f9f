import pytest

from tests.llm_wikis import BISQUE, GLAZE, INVENTED, INVENTED_ZH, KILN, LlmWiki


@pytest.mark.parametrize(
    ("text", "kind", "said"),
    [
        (f"{BISQUE} ^[gone.md:3]", "WRONG_PN", "no file gone.md"),
        (f"{INVENTED} ^[kiln.md:6, gone.md]", "WRONG_PN", "no file gone.md"),
        (f'It says: "{INVENTED}" ^[gone.md]', "WRONG_PN", "no file gone.md"),
        (f"{INVENTED_ZH}^[没有.md]", "WRONG_PN", "没有 没有.md"),
        (f"{INVENTED} ^[kiln.md:90-95]", "WRONG_PN", "past the end of kiln.md, which has 25"),
        (f"{BISQUE} ^[kiln.md:6,90]", "WRONG_PN", "past the end"),
        (f"{INVENTED} ^[kiln.md:7]", "WRONG_PN", "blank"),
        (f"{BISQUE} ^[kiln.md:7-6]", "FORMAT_ERROR", "backwards"),
        (f"{BISQUE} ^[kiln.md:0-6]", "FORMAT_ERROR", "counted from 1"),
        (f"{BISQUE} ^[filename.md:START-END]", "FORMAT_ERROR", "placeholder"),
        (f"{BISQUE} ^[kiln.md:6", "FORMAT_ERROR", "write ^[kiln.md:6]"),
        (f"{BISQUE}[^4]", "FORMAT_ERROR", "[^4] is not defined"),
        (f"{BISQUE}[^1]\n\n[^1]: [[gone]] §2", "WRONG_PN", "no file gone"),
        (f"{BISQUE} ^[kilns.md:6]", "WRONG_PN", "probably kiln.md"),
        (f"---\nsources:\n  - kilns.md\n---\n{BISQUE}\n\n{GLAZE}", "WRONG_PN", "probably kiln.md"),
        ("## Sources\n\n- [Gone](../../sources/gone.md)", "WRONG_PN", "no file"),
    ],
)
def test_each_fault_is_reported_once(wiki, text, kind, said):
    (finding,) = (each for each in wiki.findings(text) if each.issue_type != "UNCERTAIN")
    assert (finding.issue_type, finding.severity) == (kind, "warning")
    assert said in finding.detail


def test_a_footnote_s_shape_may_be_a_mark_or_a_regular_expression(wiki):
    assert wiki.kinds(f"{BISQUE}[^kiln.md:6]\n\nNames lose whatever matches [^a-z0-9].") == ["UNCERTAIN"]
    (finding,) = wiki.findings(text := f"{GLAZE}[^kiln.md:25]")
    assert text[: finding.edit.start] + finding.edit.new + text[finding.edit.end :] == f"{GLAZE}[^kiln.md:8]"


def test_a_range_that_only_overruns_is_a_remark(wiki):
    (finding,) = wiki.findings(f"{BISQUE} ^[kiln.md:4-40]")
    assert finding.severity == "info" and "past the end" in finding.detail


@pytest.mark.parametrize("cited", ["scan.pdf:7-9", "https://example.org/a", "latin.txt:1", "empty.md"])
def test_a_source_that_cannot_be_read_is_unchecked_once(wiki, cited):
    wiki.write("sources/scan.pdf", b"%PDF-1.4\0")
    wiki.write("sources/empty.md", "---\ntitle: Empty\n---\n")
    wiki.write("sources/latin.txt", "caf\xe9".encode("latin-1"))
    (finding,) = wiki.findings(f'{INVENTED} ^[{cited}]\n\nIt says: "{INVENTED}" ^[{cited}]')
    assert (finding.issue_type, finding.severity) == ("UNCHECKED_SOURCE", "info")


@pytest.mark.parametrize(
    "cited", ["../../../outside/secret.md", "{outside}/secret.md", "link.md", "sources/far/secret.md"]
)
def test_nothing_is_read_from_outside_the_wiki(tmp_path, wiki, cited):
    outside = LlmWiki.of(tmp_path / "outside", {"secret.md": KILN.replace("950", "777")}).root
    (wiki.root / "sources/link.md").symlink_to(outside / "secret.md")
    (wiki.root / "sources/far").symlink_to(outside)
    assert wiki.kinds(f"{BISQUE} ^[{cited.format(outside=outside)}:6]") == ["UNCHECKED_SOURCE"]
    assert not wiki.auditor().corpus.frequency("777")


def test_a_missing_file_that_only_the_header_lists_is_no_task(wiki):
    found = wiki.findings(f"---\nsources: [gone.md]\n---\n{BISQUE}")
    assert [(each.issue_type, each.severity) for each in found] == [("UNCHECKED_SOURCE", "info")]
