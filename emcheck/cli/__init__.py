"""The ``emcheck`` command. Each subcommand imports what it needs when it runs, so help is quick."""

import io
import os
import sys
import tempfile

import click

from ..errors import EmcheckError, InputError
from ..session.inputs import HYPOTHESIS_STORAGE, watch
from .audit import audit
from .diagnose import diagnose
from .list_claims import list_claims
from .rates import rates
from .replay import replay
from .report import report
from .verify import verify


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="emcheck")
@click.pass_context
def emcheck(context: click.Context) -> None:
    """Put the theory of the EM algorithm, your own bounds, EM code and fits to the test."""
    if context.invoked_subcommand in ("verify", "audit"):
        watch()  # For --resume, before any claim is loaded.
    if context.invoked_subcommand in ("verify", "replay") and HYPOTHESIS_STORAGE not in os.environ:
        # Hypothesis would leave the caches of a user's text strategies in the current folder.
        os.environ[HYPOTHESIS_STORAGE] = context.with_resource(tempfile.TemporaryDirectory())
        context.call_on_close(lambda: os.environ.pop(HYPOTHESIS_STORAGE))


emcheck.add_command(verify)
emcheck.add_command(list_claims)
emcheck.add_command(report)
emcheck.add_command(rates)
emcheck.add_command(replay)
emcheck.add_command(diagnose)
emcheck.add_command(audit)


def main() -> None:
    """Run a command, and turn each expected failure into one line and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every encoding has κ̄.
    try:
        sys.exit(emcheck.main(prog_name="emcheck", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except EmcheckError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except click.Abort:
        _fail("interrupted", 130)


def _fail(cause: str, status: int) -> None:
    click.echo(f"emcheck: {' '.join(cause.split())}", err=True)
    sys.exit(status)
