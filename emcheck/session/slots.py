"""What the session asks of a place that runs one task at a time."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..errors import ClaimError, EmcheckError


class CrashError(ClaimError):
    """The process that ran a claim's code died."""


class OverranError(ClaimError):
    """A call of the claim was still running well after its time budget had run out."""


@dataclass(frozen=True)
class Task:
    #: A pickled function and its arguments.
    call: bytes
    #: The files of the claim's own code, by which a call that never returns is recognised.
    files: frozenset[str]
    #: Told, while the task runs, for how many seconds the present call of the claim has, or None
    #: if that is unknown. It raises to have the task stopped.
    supervise: Callable[[float | None], None]


class Slot(Protocol):
    #: False once a task that cannot be stopped holds it for good.
    usable: bool
    #: The inputs that its process has read. A claim may use what an earlier one cached.
    opened: frozenset[str]

    def run(self, task: Task) -> object:
        """The task's result. Raises what it raised, or `CrashError`."""


def execute(call: bytes) -> object:
    """Run a task's call. Only our own exceptions come out, since others may not unpickle."""
    function, arguments = pickle.loads(call)
    try:
        return function(*arguments)
    except EmcheckError:
        raise
    except BaseException as error:
        raise ClaimError(f"{type(error).__name__}: {error}") from None
