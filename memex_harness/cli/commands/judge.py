from pathlib import Path
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import engine_option, is_private
from memex_harness.cli.options import Invocation, common_options
from memex_harness.output.terminal import print_json_lines, say_waiting

if TYPE_CHECKING:
    from memex_harness.settings.judge import EngineName


@click.command()
@click.argument("state", type=click.Path(path_type=Path))
@click.argument("questions", type=click.Path(path_type=Path))
@engine_option("Ask this engine, whatever the routes say.")
@click.option("--log-journal", is_flag=True, help="Record the decision in the wiki's journal.")
@common_options
def command(
    invocation: Invocation, state: Path, questions: Path, engine: "EngineName | None", log_journal: bool
) -> None:
    """Answer noul, choice and score questions about any text.

    STATE and QUESTIONS are JSON files in the terms of the System One protocol. It prints {id: answer}, and needs a
    wiki only for --log-journal.
    """
    from memex_harness.judge.questions import read_inquiries
    from memex_harness.judge.router import EngineRouter
    from memex_harness.judge.walk import answers_to, journal_record
    from memex_harness.store.journal import Journal
    from memex_harness.store.lock import wiki_lock

    # Found first, so that a missing wiki costs no question.
    layout = invocation.layout if log_journal else None
    inquiries, settings = read_inquiries(state, questions), invocation.settings.judge
    router = EngineRouter(settings, private=is_private(invocation, [state, questions]), first=engine)
    answers = answers_to(inquiries, router, settings)
    print_json_lines([answers])
    if layout:
        with wiki_lock(layout, say_waiting):
            Journal(layout).add([journal_record(inquiries, answers)], settings.journal)
