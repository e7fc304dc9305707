"""The exceptions that emcheck raises on purpose."""


class EmcheckError(Exception):
    """Root of emcheck's exceptions. The message names the cause and needs no traceback."""


class InputError(EmcheckError, ValueError):
    """An argument, option or file cannot be used as given. The CLI exits with status 2."""


class ClaimError(EmcheckError):
    """A claim is written in a way that cannot be judged. Its verdict is ``error``."""


class WorkerLostError(EmcheckError):
    """A worker died, usually killed for its memory. Results that had finished are kept."""
