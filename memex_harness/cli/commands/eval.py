import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.cli.judging import engine_option, is_private
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, progress

if TYPE_CHECKING:
    from memex_harness.settings.judge import EngineName


@click.command()
@click.argument("labelled", type=click.Path(path_type=Path))
@engine_option("The engine to measure. By default, the first of judge.engines.")
@click.option("--save", is_flag=True, help="Keep the fitted calibration, and use it from now on.")
@format_option("json")
@common_options
def command(
    invocation: Invocation, labelled: Path, engine: "EngineName | None", save: bool, output_format: str
) -> None:
    """Measure and calibrate an engine on labelled claims.

    LABELLED is JSON Lines, CSV or TSV with claim, passage and label (supported or unsupported), or a file of
    the wiki's labelled citations as `harness fit` takes it.
    """
    from memex_harness.judge.calibration import Calibrations, save_calibrations
    from memex_harness.judge.fitting import LEAST_CLAIMS, evaluate, heard_by, trials_in
    from memex_harness.judge.router import EngineRouter
    from memex_harness.scoring.labels import read_labels
    from memex_harness.scoring.scorer import LogisticScorer

    settings, scorer = invocation.settings.judge, LogisticScorer.load(invocation.settings.scan.weights_file)
    claims = trials_in(read_labels(labelled), lambda: invocation.auditor, scorer)
    asked = EngineRouter(
        settings, private=is_private(invocation, [labelled]), first=engine or settings.engines[0]
    ).engines[0]
    tokens = sum(map(asked.tokens_for, asked.requests([trial.inquiry for trial in claims])))
    if (cost := asked.meter.price(len(claims), tokens)) > settings.budget.cost_per_run:
        raise HarnessError(f"{labelled}: {len(claims)} claims would cost ${cost:.2f}, over judge.budget.cost_per_run")
    path, results, fitted = Calibrations(settings).path, {}, {}
    for language in sorted({trial.inquiry.language for trial in claims}):
        start = time.perf_counter()
        with progress(f"Judging ({language})") as advance:
            trials = heard_by(asked, [trial for trial in claims if trial.inquiry.language == language], advance)
        seconds = time.perf_counter() - start
        figures, calibration = evaluate(trials, settings)
        results[language] = figures | {"claims_per_second": round(len(trials) / seconds, 1)}
        if calibration:
            fitted[figures["model"], language] = calibration
    if output_format == "json":
        print_json_lines([{"engine": asked.name, "languages": results}])
    else:
        for language, figures in results.items():
            _print_figures(f"{asked.name}, {language}", figures)
    if save:
        if not fitted:
            raise HarnessError(
                f"{labelled}: calibrating takes {LEAST_CLAIMS} answered claims of one language, of both labels"
            )
        save_calibrations(path, fitted)
        click.echo(f"Saved to {path}.", err=True)


def _print_figures(title: str, figures: dict[str, Any]) -> None:
    click.echo(
        f"{title}: {figures['claims']} claims ({figures['supported']} supported), "
        f"{figures['abstained']} abstentions, {figures['claims_per_second']} a second"
    )
    for label, counts in [("as it is now", figures["now"]), ("calibrated, cross-validated", figures["calibrated"])]:
        if counts:
            click.echo(
                f"  {label:<28} settles {(counts['cleared'] + counts['confirmed']) / figures['claims']:4.0%}: "
                f"clears {counts['cleared']} ({counts['cleared_rightly']} rightly), "
                f"confirms {counts['confirmed']} ({counts['confirmed_rightly']} rightly)"
            )
