import pytest

from tests.llm_wikis import BISQUE, FRYING, GLAZE, INVENTED, INVENTED_ZH, LIME, LOGBOOK, LlmWiki

WORKS = """# The works

The lime kiln at Dunmere was built beside the old quarry road by Martha Quill in 1871.

Each firing takes 36 hours and burns four cartloads of coal.

The burner must not rake the draw hole while the charge is still glowing.

| Grade | Tonnes |
| --- | --- |
| Lump lime | 45 |
| Ground lime | 15 |

Orders are sent with `ship-lime` and are recorded by the weighbridge clerk.

The lower kiln holds 12 tonnes of stone when fully charged.

The upper kiln holds 20 tonnes of stone when fully charged.

Some carters wrongly tell their customers that the kiln is lit on a Sunday in the winter.

Slaked lime is an inorganic binder, and a coal-fired kiln makes it.

Visitors do not cross the loading bay, and do not touch the skips.

The Northern Railway and the Southern Canal both carry lime to the coast.

In August the works bought 16 wagons at 28 pounds each from the colliery sale.

Even in the wettest months, the kiln still yields around 90% of its usual weight of lime.

The stone of the east face gave 71.4% lime, 12.6% clay and 3.8% iron when it was assayed.
"""


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    wiki = LlmWiki.compiled(tmp_path_factory.mktemp("wiki"))
    wiki.write("sources/works.md", WORKS)
    return wiki


def scanned(wiki, text, sources="kiln.md, works.md, 制茶.md"):
    header = f"---\nsources: [{sources}]\n---\n" if sources else ""
    result = wiki.auditor().scan_text("wiki/page", f"{header}{text}\n")
    assert not result.problems
    return result


def status_and_issues(wiki, text, **header):
    result = scanned(wiki, text, **header)
    (trace,) = result.traces()
    return trace.status, [finding.issue_type for finding in result.findings if finding.rank]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (BISQUE, "sources/kiln.md:6-6"),
        (FRYING, "sources/制茶.md:8-8"),
        (f"- {LIME}", "sources/制茶.md:13-13"),
        ("The loading bay is not for visitors.", "sources/works.md:24-24"),
        ("The lower kiln holds about twelve tonnes of stone when fully charged.", "sources/works.md:16-16"),
        ("The Southern Canal (SC) carries lime to the coast.", "sources/works.md:26-26"),
        ("- **Fuel:** each firing burns four cartloads of coal", "sources/works.md:5-5"),
        ('The log says "burns four cartloads of coal".', "sources/works.md:5-5"),
    ],
)
def test_a_backed_sentence_is_traced_to_its_place(wiki, text, place):
    (trace,) = scanned(wiki, text).traces()
    assert (trace.status, trace.evidence[0], trace.kind) == ("traced", place, "uncited")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Each firing takes 90 hours and burns four cartloads of coal.", "WRONG_NUMBER"),
        ("Each firing takes 36 hours and burns seven cartloads of coal.", "WRONG_NUMBER"),
        ("Each firing takes 36 days and burns four cartloads of coal.", "WRONG_NUMBER"),
        ("**Source:** works.md  \nEach firing takes 90 hours.", "WRONG_NUMBER"),
        ("## Sources\n\nEach firing takes 90 hours and burns four cartloads of coal.", "WRONG_NUMBER"),
        # That 24 is 16 and the number of August is chance.
        ("In August the works bought 16 wagons at 24 pounds each from the colliery sale.", "WRONG_NUMBER"),
        ("Even in the wettest months, the kiln still yields around 96% of its usual weight of lime.", "WRONG_NUMBER"),
        ("When assayed by Orme, east face stone gave 71.4% lime, 19.2% clay and 3.8% iron.", "WRONG_NUMBER"),
        ("杀青的铁锅温度保持在180度，师傅用手掌不停地翻炒茶叶。", "WRONG_NUMBER"),
        ("The lime kiln at Dunmere was built beside the old quarry road by Martha Quill in 1902.", "WRONG_DATE"),
        ("The lime kiln at Fennick was built beside the old quarry road by Martha Quill in 1871.", "WRONG_NAME"),
        ("The burner must rake the draw hole while the charge is still glowing.", "REVERSED_NEGATION"),
    ],
)
def test_a_changed_detail_of_a_copy_is_proven(wiki, text, kind):
    assert status_and_issues(wiki, text) == ("unbacked", [kind])


@pytest.mark.parametrize(
    "text",
    [
        INVENTED,
        INVENTED_ZH,
        "Each firing takes 36 hours and burns four cartloads of peat.",
        "Each firing takes 36 hours and burns four cartloads of coal, shipped upriver from distant northern pits.",
        "Orders are sent with `ship-stone` and are recorded by the weighbridge clerk.",
        "The weighbridge clerk records the orders sent, dreading the audit.",
        "As a binder, slaked lime is organic.",
        "A peat-fired kiln is what makes slaked lime, the binder.",
        "The coast gets its lime by the Northern Canal.",
        # Another record of the same form, a sum, and a number from elsewhere are no changed numbers.
        "In August the works bought 9 wagons at 35 pounds each from the colliery sale.",
        "The middle kiln holds 16 tonnes of stone when fully charged.",
        "Together the kilns hold 32 tonnes.",
        "Even in the wettest months, the kiln still yields 92% of its usual weight of lime.",
        "Each firing takes 72 hours and burns four cartloads of coal, if done 2 times.",
        "Each firing takes at least 10 hours and burns four cartloads of coal.",
        "The quarry road was paved in 1920, long after the kiln was built.",
        "The kiln is never lit on a Sunday in the winter.",
        "Myth: the burner must rake the draw hole while the charge is still glowing.",
        "每次烧制需要36小时。",
    ],
)
def test_what_is_merely_not_found_is_uncertain(wiki, text):
    assert status_and_issues(wiki, text) == ("uncertain", [])


def test_the_number_of_a_like_sentence_is_not_taken_for_the_right_one(wiki):
    assert status_and_issues(wiki, "The upper kiln holds 20 tonnes of stone when fully charged.") == ("traced", [])
    assert status_and_issues(wiki, "The upper kiln holds 12 tonnes of stone when fully charged.")[0] != "traced"


@pytest.mark.parametrize(
    "text",
    [
        "Who paid for the harbour lights?",
        "- [ ] Ask the parish about harbour lights",
        "Consider visiting the harbour museum first.",
        "## See also\n\n- Harbour lights and their keepers",
        "建议下次去港口问问灯塔看守人。",
    ],
)
def test_advice_plans_and_navigation_are_comment(wiki, text):
    assert status_and_issues(wiki, text) == ("comment", [])


def test_a_page_that_names_no_source_is_traced_against_all(wiki):
    (trace,) = scanned(wiki, "Madder root gives a brick red on wool mordanted with alum.", sources="").traces()
    assert (trace.status, trace.evidence[0]) == ("traced", "sources/dyes.md:3-3")


def test_a_source_that_the_page_does_not_name_is_not_its_evidence(wiki):
    assert status_and_issues(wiki, "Madder root gives a brick red on wool mordanted with alum.") == ("uncertain", [])


def test_a_sentence_whose_source_cannot_be_read_is_unchecked_with_the_cause(wiki):
    result = scanned(wiki, INVENTED, sources="https://example.org/shanties")
    (trace,) = result.traces()
    assert trace.status == "unchecked"
    assert "example.org/shanties" in trace.cause
    assert result.tally.causes == {trace.cause: 1}


def test_a_sentence_whose_source_cannot_be_read_is_not_disproved_by_another(wiki):
    wiki.write("sources/shed.md", "The old drying shed behind the yard holds 40 racks of unfired pots in winter.")
    changed = "The old drying shed behind the yard holds 55 racks of unfired pots in winter."
    for sources, status in (("shed.md", "unbacked"), ("https://example.org/sheds", "uncertain")):
        assert [trace.status for trace in scanned(wiki, changed, sources=sources).traces()] == [status]


def test_with_no_source_at_all_nothing_is_traced(tmp_path):
    wiki = LlmWiki.of(tmp_path, {"raw/.gitkeep": "", "wiki/p.md": INVENTED})
    done = wiki.run("trace", "--format", "jsonl")
    assert (done.returncode, '"status":"unchecked"' in done.stdout) == (2, True)


def test_a_page_is_checked_as_long_as_one_of_its_sources_can_be_read(wiki):
    (trace,) = scanned(wiki, INVENTED, sources="https://example.org/shanties, kiln.md").traces()
    assert trace.status == "uncertain"


def test_a_citation_narrows_only_the_words_that_it_covers(wiki):
    traces = scanned(wiki, f"{GLAZE} ^[kiln.md:8]\n\n{LOGBOOK}\n\n{INVENTED}").traces()
    assert [(trace.status, trace.kind) for trace in traces] == [
        ("traced", "cited"),
        ("traced", "uncited"),
        ("uncertain", "uncited"),
    ]


def test_a_sentence_is_held_to_the_file_that_it_cites(wiki):
    (wrong_file,) = (each for each in scanned(wiki, f"{LOGBOOK} ^[works.md]").findings if each.rank)
    assert (wrong_file.issue_type, wrong_file.correct_pn) == ("WRONG_PN", "sources/kiln.md:25-25")
    assert status_and_issues(wiki, f"{INVENTED} ^[works.md]") == ("unbacked", ["NOT_IN_CORPUS"])


def test_a_sentence_may_be_a_translation_of_the_file_that_it_cites(wiki):
    assert status_and_issues(wiki, f"{FRYING} ^[works.md]") == ("uncertain", [])


def test_a_cited_copy_with_one_word_changed_goes_to_the_judge(wiki):
    assert status_and_issues(wiki, f"{LOGBOOK} ^[kiln.md:25]") == ("traced", [])
    assert status_and_issues(wiki, f"{LOGBOOK.replace('unloaded', 'glazed')} ^[kiln.md:25]") == ("uncertain", [])


def test_a_span_counts_in_the_page_s_own_text(wiki):
    text = f"---\nsources: [kiln.md]\n---\n# Kiln\n\n**{GLAZE}** {LOGBOOK}\n"
    assert [text[slice(*trace.span)] for trace in wiki.auditor().scan_text("wiki/page", text).traces()] == [
        GLAZE,
        LOGBOOK,
    ]


def test_words_that_neighbouring_paragraphs_hold_one_each_trace_nothing(wiki):
    assert status_and_issues(wiki, "The burner sent coal to the quarry.") == ("uncertain", [])


def test_one_negation_does_not_stand_for_two(wiki):
    status, _ = status_and_issues(wiki, "Visitors cross the loading bay and do not touch the skips.")
    assert status != "traced"


def test_neither_code_nor_a_wrapped_line_of_sources_leaves_a_fragment(wiki):
    text = "Source: `works.md`, the notes on the kiln and\nits fuel.\n\nOrders are sent with `ship! Now` by the clerk."
    assert [trace.text for trace in scanned(wiki, text).traces()] == ["Orders are sent with `ship! Now` by the clerk."]


def test_a_list_of_links_is_comment_but_for_what_it_says_of_them(wiki):
    text = "## Related\n\n- [[lime kiln]]\n- [[coal]] — the fuel\n- [[Martha Quill]] — smuggled brandy along the coast"
    assert [trace.status for trace in scanned(wiki, text).traces()] == ["comment", "comment", "uncertain"]


def test_a_quotation_between_two_chinese_words_ends_no_sentence(wiki):
    assert len(scanned(wiki, "师傅以“起锅！”提醒徒弟，随后揉捻茶叶。").traces()) == 1
