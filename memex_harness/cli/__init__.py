"""The `harness` command. Each module of `commands/` is one subcommand, named after it."""

import atexit
import gc
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from typing import NoReturn

import click

from memex_harness import __version__
from memex_harness.cli import commands
from memex_harness.errors import HarnessError, with_file
from memex_harness.limits import OBJECTS_BETWEEN_COLLECTIONS, OBJECTS_BETWEEN_RARE_COLLECTIONS

# What a newcomer needs, in the order of use. These are listed with their purpose, and the rest by name.
_FIRST = {
    "demo": "See it work on three small sample wikis.",
    "scan": "Check the wiki against its sources. Writes nothing in it.",
    "report": "See each page beside its evidence, in one HTML file.",
    "fix": "Show the sure repairs; make them with --write.",
    "deep": "Have a model judge what matching words cannot settle.",
    "setup": "Have Claude Code, Codex or Gemini CLI check each page as it writes it.",
}
_BY_JOB = {
    "Look closer": ("trace", "search", "sample", "doctor"),
    "Judge": ("mark", "review", "skill", "dispute", "dismiss", "journal", "judge"),
    "Run unattended": ("tick", "run", "status", "issues", "service"),
    "Called by an agent": ("hook", "mcp"),
    "Other": ("brain", "completion", "fit", "eval"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Start here"):
            formatter.write_dl(list(_FIRST.items()))
        listed = {*_FIRST, *(name for names in _BY_JOB.values() for name in names)}
        by_job = _BY_JOB | {"Other": (*_BY_JOB["Other"], *sorted(set(self.list_commands(ctx)) - listed))}
        with formatter.section("More commands (`harness COMMAND --help` explains each)"):
            formatter.write_dl([(job, ", ".join(names)) for job, names in by_job.items()])

    def invoke(self, ctx: click.Context) -> object:
        # Click would turn a closed pipe into exit 1, which for `scan` means that there are issues.
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 128 + signal.SIGPIPE
        return status


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="memex-harness")
def harness() -> None:
    """Find the sentences of an LLM-written wiki that its sources do not back, and get them mended.

    Run it in the wiki's folder, or name that with --wiki DIR. It needs no settings.
    """


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # In any other locale a page with a Chinese name would seem to be gone, and Python can only change at its start.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    # Our arrays are small, and starting a BLAS thread for each core takes longer than all their arithmetic.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    is_server = sys.argv[1:2] in (["mcp"], ["run"])
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS if is_server else OBJECTS_BETWEEN_RARE_COLLECTIONS)
    # Python would otherwise walk every object once more as it exits, which is a tenth of a quick command's time.
    atexit.register(gc.freeze)
    try:
        status = harness.main(prog_name="harness", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message())
    except (click.Abort, KeyboardInterrupt):
        click.echo("harness: interrupted", err=True)
        sys.exit(128 + signal.SIGINT)
    except HarnessError as error:
        _fail(str(error))
    except OSError as error:
        _fail(with_file(error))
    except Exception:
        traceback.print_exc()
        _fail("this is a bug; please report it with the lines above")
    sys.exit(status if isinstance(status, int) else 0)


def _fail(cause: str) -> NoReturn:
    click.echo(f"harness: {' '.join(cause.splitlines())}", err=True)
    # An agent takes a hook's exit 2 for an order to go on, or to drop the user's prompt.
    sys.exit(0 if sys.argv[1:2] == ["hook"] else 2)
