"""Plants faults in a copy of a brain, and counts how many the real commands find.

    python benchmarks/gbrain_planted.py BRAIN_FOLDER [--seed N] [--misses]

Each page is first made well kept: its compiled truth becomes sentences that its timeline backs, some in their entries'
own words and more in other words. The faults go in among them. The sentences of gbrain_sentences.toml are
model-written.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import TimelineEntry, parse_timeline_page, plain_line
from memex_harness.formats.timeline.page_names import is_page, slug_of
from memex_harness.formats.timeline.splice import NewEntry, with_entry, with_truth
from memex_harness.text.encoding import decode
from memex_harness.text.language import has_han

SENTENCES = tomllib.loads(Path(__file__).with_name("gbrain_sentences.toml").read_text(encoding="utf-8"))
NUMBER = re.compile(r"(?<![A-Za-z0-9.,:-])[0-9]+(?:,[0-9]{3})*(?![0-9:-])")
OWN_WORDS, RESTATED = 3, 7
CLAIM_TYPES = {"UNBACKED_CLAIM", "CONTRADICTED_CLAIM", "OVERTAKEN_CLAIM", "UNCERTAIN"}


def harness(root: Path, *arguments: str) -> list[dict]:
    command = [sys.executable, "-m", "memex_harness", *arguments, "--wiki", str(root)]
    environment = os.environ | {"XDG_CACHE_HOME": str(root.parent / "cache")}
    done = subprocess.run(command, capture_output=True, env=environment, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return [json.loads(line) for line in done.stdout.splitlines()] if "jsonl" in arguments else []


def with_another_number(text: str, chance: random.Random) -> str | None:
    if not (numbers := list(NUMBER.finditer(text))):
        return None
    number = chance.choice(numbers)
    old = int(number[0].replace(",", ""))
    new = old + chance.choice([-2, -1, 1, 2]) if 1900 < old < 2100 else round(old * chance.uniform(1.3, 3)) + 1
    return text[: number.start()] + format(new, "," if "," in number[0] else "") + text[number.end() :]


def as_sentence(entry: TimelineEntry) -> str:
    return plain_line(entry.text.partition("|")[2]).rstrip(".") + "."


def claims_for(text: str, name: str, other: str, turn: int, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """Each claim's kind, its sentence, and the entry to add for it, if any."""
    # Every fourth page is in Chinese, but for the entries that it came with.
    is_english = turn % 4 != 3
    pairs = [pair for pair in SENTENCES["restated"] if has_han(pair[0]) != is_english]
    language = "en" if is_english else "zh"
    own = list(dict.fromkeys(as_sentence(entry) for entry in parse_timeline_page(text).timeline_entries))
    chance.shuffle(own)
    chance.shuffle(pairs)
    for sentence in own[:OWN_WORDS]:
        yield "sound: an entry's own words", sentence, ""
    for entry, sentence in pairs[:RESTATED]:
        yield f"sound: restated ({language})", sentence.format(name=name), entry
    invented = chance.choice([sentence for sentence in SENTENCES["unbacked"] if sentence.isascii() == is_english])
    yield f"unbacked: an invented fact ({language})", invented.format(name=name), ""
    yield (
        "unbacked: an entry of another page",
        as_sentence(chance.choice(parse_timeline_page(other).timeline_entries)),
        "",
    )
    if changed := [sentence for entry in own[OWN_WORDS:] if (sentence := with_another_number(entry, chance))]:
        yield "number: changed in an entry's own words", changed[0], ""
    for entry, sentence in pairs[RESTATED:]:
        if altered := with_another_number(sentence, chance):
            yield f"number: changed in a restatement ({language})", altered.format(name=name), entry
            return


def measure_claims(root: Path, pages: dict[Path, str], chance: random.Random, show_misses: bool) -> None:
    planted = {}
    for turn, (path, text) in enumerate(pages.items()):
        slug = slug_of(path.as_posix())
        other = chance.choice([body for body in pages.values() if body != text])
        claims = list(claims_for(text, Page(slug, text).title, other, turn, chance))
        for date, _, summary in (entry.partition(" | ") for _, _, entry in claims if entry):
            text = with_entry(text, NewEntry.typed(date, "notes", summary, ""))
        text = with_truth(text, "\n\n".join(claim[1] for claim in claims))
        last = text.count("\n", 0, parse_timeline_page(text).zones.truth_spans[0].end) + 1
        planted |= {(slug, last - 2 * back): claim for back, claim in enumerate(reversed(claims))}
        (root / path).write_text(text, encoding="utf-8")
    found = defaultdict(set)
    for finding in harness(root, "scan", "--format", "jsonl"):
        found[finding["page"], finding["line_no"]] |= {finding["issue_type"]} & CLAIM_TYPES
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for place, (kind, sentence, _) in planted.items():
        outcome = "flagged" if found[place] - {"UNCERTAIN"} else "uncertain" if found[place] else "passed"
        counts[kind].update([outcome, "all", *found[place]])
        if show_misses and outcome != ("passed" if kind.startswith("sound") else "flagged"):
            print(f"{kind}, {outcome}: {place[0]}: {sentence}")
    print(f"{'':42}{'planted':>8}{'flagged':>10}{'uncertain':>10}{'passed':>10}{'as contradicted':>17}")
    for kind, count in sorted(counts.items()):
        shares = "".join(f"{count[outcome] / count['all']:10.1%}" for outcome in ("flagged", "uncertain", "passed"))
        print(f"{kind:42}{count['all']:8}{shares}{count['CONTRADICTED_CLAIM'] / count['all']:17.1%}")


def edits_of(entry: str, chance: random.Random) -> list[str]:
    """A removal, another date, a lost word, added words, another letter and another number."""
    opening, bar, words = entry.partition("|")
    at = chance.choice([at for at, letter in enumerate(words) if letter.isalpha()])
    return [
        "",
        re.sub(r"\d{4}", lambda year: str(int(year[0]) - 1), entry, count=1),
        entry.rpartition(" ")[0],
        f"{entry}, reportedly",
        f"{opening}{bar}{words[:at]}{words[at].swapcase() if words[at].isascii() else 'x'}{words[at + 1 :]}",
        opening + bar + (with_another_number(words, chance) or f" Never{words}"),
    ]


def measure_edits(root: Path, pages: dict[Path, str], chance: random.Random) -> None:
    """Every page is shuffled, reflowed and added to, and has one entry edited."""
    for path, text in pages.items():
        (root / path).write_text(text, encoding="utf-8")
    harness(root, "tick")
    edited = set()
    for turn, (path, text) in enumerate(pages.items()):
        entries = parse_timeline_page(text).timeline_entries
        old, *kept = chance.sample([entry.text for entry in entries], len(entries))
        edits = edits_of(old, chance)
        lines = [edits[turn % len(edits)], *kept, "- **2031-01-01** | notes — Something new"]
        chance.shuffle(lines)
        wrapped = (textwrap.fill(line, 60, subsequent_indent="  ", break_long_words=False) for line in lines)
        (root / path).write_text(text[: entries[0].span.start] + "\n".join(wrapped) + "\n", encoding="utf-8")
        edited.add((slug_of(path.as_posix()), old))
    findings = harness(root, "scan", "--format", "jsonl")
    found = {(found["page"], found["content"]) for found in findings if found["issue_type"] == "TIMELINE_EDITED"}
    untouched = sum(len(parse_timeline_page(text).timeline_entries) - 1 for text in pages.values())
    print(f"\nEdited entries found: {len(found & edited)} of {len(edited)}")
    print(f"Entries only moved and reflowed, taken for edits: {len(found - edited)} of {untouched}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("brain", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each planted sentence that was not got right")
    arguments = parser.parse_args()
    paths = sorted(path.relative_to(arguments.brain) for path in arguments.brain.rglob("*.md"))
    texts = {path: decode((arguments.brain / path).read_bytes()) for path in paths if is_page(path.as_posix())}
    pages = {path: text for path, text in texts.items() if is_plain_list(text)}
    if len(pages) < 2:
        sys.exit(f"{arguments.brain}: needs two pages whose timeline is a list of `- **date** | text` bullets")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "brain")
        for path, text in pages.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        warnings = sum(finding["severity"] != "info" for finding in harness(root, "scan", "--format", "jsonl"))
        print(f"{len(pages)} pages, which get {warnings} warnings as they are\n")
        measure_claims(root, pages, random.Random(arguments.seed), arguments.misses)
        measure_edits(root, pages, random.Random(arguments.seed))


def is_plain_list(text: str) -> bool:
    page = parse_timeline_page(text)
    entries = page.timeline_entries
    return bool(page.zones.sentinel_span and entries) and all(e.form == "bullet" and "|" in e.text for e in entries)


if __name__ == "__main__":
    main()
