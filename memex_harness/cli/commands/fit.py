from pathlib import Path

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, progress, styled


@click.command()
@click.option(
    "--labels",
    "sets",
    type=click.Path(path_type=Path),
    nargs=2,
    multiple=True,
    required=True,
    metavar="WIKI FILE",
    help="A wiki and a file of its labelled citations. May be repeated.",
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write the weights to this file.")
@click.option("--judge", is_flag=True, help="Fit the local judge's calibration instead. Its model reads every claim.")
@format_option("json")
@common_options
def command(
    invocation: Invocation, sets: tuple[tuple[Path, Path], ...], output: Path | None, judge: bool, output_format: str
) -> None:
    """Fit the support score to labelled citations.

    FILE has the columns page, first_line, last_line, pn, label and, if known, right_pn. Each wiki's figures come from
    weights fitted on the other wikis, or from the weights in force if there is no other.
    """
    from memex_harness.audit.auditor import Auditor
    from memex_harness.audit.labelled import labelled_claims
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.discovery import find_layout
    from memex_harness.judge.calibration import save_calibrations
    from memex_harness.judge.engines import make_engine
    from memex_harness.judge.fitting import fit_to_wikis, heard_by, held_out_wikis, trials_of
    from memex_harness.scoring.fitting import examples_of, fit, held_out, held_out_scorers
    from memex_harness.scoring.labels import Label, read_labels
    from memex_harness.scoring.scorer import LogisticScorer
    from memex_harness.store.files import replace_file

    settings = invocation.settings
    labelled: dict[str, list[tuple[SourcedClaim, Label]]] = {}
    for wiki, labels in sets:
        if not (found := list(labelled_claims(Auditor(find_layout(wiki, settings), settings), read_labels(labels)))):
            raise HarnessError(f"{labels}: none of its citations is in {wiki}")
        labelled.setdefault(str(wiki), []).extend(found)
    wikis = {name: examples_of(claims) for name, claims in labelled.items()}
    in_force = LogisticScorer.load(settings.scan.weights_file)
    if judge:
        if len(wikis) < 2:
            raise HarnessError("--judge takes two wikis or more; for one, use `harness eval`")
        engine, scorers = make_engine("local", settings.judge), held_out_scorers(wikis, in_force)
        with progress("Reading") as advance:
            # A scorer that had seen the wiki would be trusted too far.
            read = {name: heard_by(engine, trials_of(each, scorers[name]), advance) for name, each in labelled.items()}
        figures = held_out_wikis(read, settings.judge.threshold)
        if output:
            save_calibrations(output, fit_to_wikis(read.values(), settings.judge.threshold))
    else:
        figures = held_out(wikis, in_force, settings.scan)
        if output:
            replace_file(output, fit(list(wikis.values()), in_force).to_json())
    if output_format == "json":
        print_json_lines([figures])
        return
    for name, counts in figures.items():
        click.echo(styled(name, bold=True) + (f"  AUC {counts['auc']}" if "auc" in counts else ""))
        for kind in ("bad", "good"):
            if total := counts[kind]:
                flagged, uncertain = (counts[f"{kind}_{outcome}"] / total for outcome in ("flagged", "uncertain"))
                click.echo(f"  {total:>5} {kind:<4}  {flagged:6.1%} flagged  {uncertain:6.1%} uncertain")
