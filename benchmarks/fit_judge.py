"""Calibrates the local engine on labelled citations, and says how it does on claims that it was not fitted to.

    python -m benchmarks.fit_judge --set WIKI LABELS.tsv --set ... [--write]

The label files are those of `benchmarks.fit_support`. Run it again whenever the support score changes: the models'
outputs are kept in the temporary folder, so only claims that are new to it take time.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.cache import digest
from memex_harness.findings import Finding
from memex_harness.judge import local
from memex_harness.judge.calibration import SHIPPED, Opinion, save_calibrations
from memex_harness.judge.engines import make_engine
from memex_harness.judge.fitting import Sample, cross_validated, fit, tally
from memex_harness.judge.questions import CitedClaim
from memex_harness.judge.records import claim_of
from memex_harness.layout import find_layout
from memex_harness.settings import Settings
from memex_harness.store.verdicts import is_uncertain

BAD = {"unsupported", "neighbour", "contradicted"}
# Claims just outside the uncertain band never reach the judge, but they steady its weights.
WIDER = {"support_certain_below": 0.1, "support_fine_from": 0.95}
SETTINGS = Settings()


@dataclass(frozen=True)
class Example:
    source: str
    claim: CitedClaim
    supported: bool
    reaches_judge: bool


def read_set(wiki: Path, labels: Path) -> Iterator[Example]:
    with labels.open(encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["label"] in {*BAD, "supported"}]
    usual, wider = (
        findings_by_page(wiki, settings, sorted({row["page"] for row in rows}))
        for settings in (SETTINGS, SETTINGS.model_copy(update={"scan": SETTINGS.scan.model_copy(update=WIDER)}))
    )
    for row in rows:
        lines = range(int(row["first_line"]), int(row["last_line"]) + 1)
        now, near = (
            [found for found in pages[row["page"]] if found.line_no in lines and row["pn"] in found.cited_pn]
            for pages in (usual, wider)
        )
        is_flagged = any(found.rank and found.issue_type != "FORMAT_ERROR" for found in now)
        if doubted := next(filter(is_uncertain, now + near), None):
            yield Example(wiki.name, claim_of(doubted), row["label"] not in BAD, doubted in now and not is_flagged)


def findings_by_page(wiki: Path, settings: Settings, slugs: list[str]) -> dict[str, list[Finding]]:
    return {page.slug: list(page.findings) for page in Auditor(find_layout(wiki, settings), settings).scan(slugs)}


def opinions_of(claims: list[CitedClaim]) -> list[Opinion]:
    engine = make_engine("local", SETTINGS.judge)
    method = digest(engine.identity, *(file.read_bytes() for file in sorted(Path(local.__file__).parent.glob("*.py"))))
    path = Path(tempfile.gettempdir(), f"memex-harness-opinions-{method[:12]}.json")
    known = json.loads(path.read_text()) if path.exists() else {}
    keys = [digest(claim.text, claim.passage, claim.title, claim.preceding) for claim in claims]
    new = [(key, claim) for key, claim in zip(keys, claims, strict=True) if key not in known]
    for start in range(0, len(new), engine.batch_size):
        batch = dict(new[start : start + engine.batch_size])
        replies = engine.answer([claim.query() for claim in batch.values()])
        known |= {key: asdict(Opinion.of(reply)) for key, reply in zip(batch, replies, strict=True)}
        path.write_text(json.dumps(known))
    return [Opinion(**known[key]) for key in keys]


def describe(title: str, claims: int, counts: dict[str, int]) -> str:
    settled, right = (counts[f"cleared{end}"] + counts[f"confirmed{end}"] for end in ("", "_rightly"))
    return (
        f"  {title:<30}{claims:>4} uncertain, {settled:>3} settled ({settled / max(claims, 1):4.0%}),"
        f" {right / max(settled, 1):4.0%} rightly: cleared {counts['cleared_rightly']}/{counts['cleared']},"
        f" confirmed {counts['confirmed_rightly']}/{counts['confirmed']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--set", action="append", nargs=2, required=True, dest="sets", type=Path, metavar=("WIKI", "LABELS")
    )
    parser.add_argument("--write", action="store_true", help=f"replace the program's {SHIPPED.name}")
    options = parser.parse_args()
    examples = [example for wiki, labels in options.sets for example in read_set(wiki, labels)]
    opinions = opinions_of([example.claim for example in examples])
    threshold, fitted = SETTINGS.judge.threshold, {}
    for language, model in [("en", SETTINGS.judge.local.model_en), ("zh", SETTINGS.judge.local.model_zh)]:
        own = [
            (example, Sample(example.claim, opinion, example.supported, example.reaches_judge))
            for example, opinion in zip(examples, opinions, strict=True)
            if example.claim.language == language and opinion.support is not None
        ]
        samples = [sample for _, sample in own]
        calibration = replace(fit(samples, threshold), fitted_on=f"{model}, {len(samples)} claims")
        fitted[samples[0].opinion.model, language] = calibration
        print(f"{language}: {calibration}")
        in_sample = [calibration.lean(sample.opinion, sample.claim) for sample in samples]
        for method, leanings in [("cross-validated", cross_validated(samples, threshold)), ("as fitted", in_sample)]:
            for source in [*dict.fromkeys(example.source for example, _ in own), "all"]:
                asked = [at for at, (e, _) in enumerate(own) if e.reaches_judge and source in (e.source, "all")]
                counts = tally([leanings[at] for at in asked], [samples[at].supported for at in asked], threshold)
                print(describe(f"{source}, {method}", len(asked), counts))
    if options.write:
        SHIPPED.unlink(missing_ok=True)
        save_calibrations(SHIPPED, fitted)


if __name__ == "__main__":
    main()
