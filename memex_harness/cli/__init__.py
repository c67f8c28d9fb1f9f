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
from memex_harness.limits import OBJECTS_BETWEEN_COLLECTIONS

_BY_JOB = {
    "Check a wiki; these change nothing in it": ("scan", "trace", "fix", "report", "search"),
    "Queue and follow repairs": ("tick", "run", "status", "issues", "dismiss"),
    "Have a model or a person read the claims": ("deep", "review", "sample", "skill", "judge", "journal"),
    "Work with a GBrain brain": ("brain",),
    "Set up": ("demo", "doctor", "service", "completion"),
    "Tune to your own labels": ("fit", "eval"),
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
        width = max(map(len, self.list_commands(ctx)))
        for job, listed in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self._purpose(ctx, name)) for name in listed])

    def _purpose(self, ctx: click.Context, name: str) -> str:
        command = self.get_command(ctx, name)
        return command.get_short_help_str(limit=sys.maxsize) if command else ""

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
    """Find the citations in a wiki that do not back their claims, and queue their repair.

    Start with `harness demo`, or with `harness scan` in a wiki's folder.
    """


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # In any other locale a page with a Chinese name would seem to be gone, and Python can only change at its start.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    # Our arrays are small, and starting a BLAS thread for each core takes longer than all their arithmetic.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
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
    sys.exit(2)
