"""Commands that are printed for the user to paste into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from .result import Result


def shell_command(arguments: Iterable[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(arguments)
    return " ".join(map(_quoted_for_windows, arguments))


def _quoted_for_windows(argument: str) -> str:
    """Double quotes serve both cmd and PowerShell. `list2cmdline` leaves & and ( unquoted."""
    if re.fullmatch(r"[\w./\\:=+-]+", argument):
        return argument
    # Backslashes are doubled only before a quote.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'


def replay_command(result: Result, folder: str | Path, narrowing: Sequence[str] = ()) -> str:
    """``narrowing`` holds the options that tell this result from others with its id."""
    places = [str(folder), result.id]
    options = [*(["--model", result.model] if result.model else []), *narrowing]
    if any(place.startswith("-") for place in places):
        return shell_command(["emcheck", "replay", *options, "--", *places])
    return shell_command(["emcheck", "replay", *places, *options])
