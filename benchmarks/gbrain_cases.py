"""Compares our reading of pages with GBrain's own.

    python benchmarks/gbrain_cases.py CASES.jsonl

Each line has a `page`, what GBrain's functions returned for it (`compiled_truth`, `timeline`, `entries` from the file
parser, `entries_db` from the database parser), and `suspect`, which is set where that result is a defect.
"""

import argparse
import json
import sys
from pathlib import Path

from memex_harness.formats.timeline.entries import parts_of


def differences(case: dict) -> list[str]:
    ours = parts_of(case["page"])
    found = [f"{zone} is {ours[zone]!r}" for zone in ("compiled_truth", "timeline") if ours[zone] != case[zone]]
    unmatched = list(ours["entries"])
    for entry in case["entries"]:
        # The file parser drops a bullet's detail, which we keep.
        keys = ["date", "source", "summary", *(["detail"] if entry["detail"] else [])]
        twin = next((own for own in unmatched if all(own[key] == entry[key] for key in keys)), None)
        if twin:
            unmatched.remove(twin)
        else:
            found.append(f"no entry {entry['date']} | {entry['source']} | {entry['summary']}")
    if case["suspect"]:
        found += [f"also {own['date']} | {own['source']} | {own['summary']}" for own in unmatched]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    cases = [json.loads(line) for line in parser.parse_args().cases.read_bytes().splitlines() if line.strip()]
    sound = [case for case in cases if not case["suspect"]]
    defects = [case for case in cases if case["suspect"]]
    for case in cases:
        if found := differences(case):
            print(case["name"], f"(GBrain's defect: {case['suspect']})" if case["suspect"] else "DISAGREES")
            print(*(f"    {difference}" for difference in found), sep="\n")
    agreed = sum(not differences(case) for case in sound)
    departed = sum(bool(differences(case)) for case in defects)
    print(f"\nAgrees on {agreed} of {len(sound)} sound cases; departs from {departed} of {len(defects)} defects.")
    return int(agreed < len(sound) or departed < len(defects))


if __name__ == "__main__":
    sys.exit(main())
