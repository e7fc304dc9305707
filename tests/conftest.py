import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "emcheck",
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("emcheck")


@pytest.fixture
def run(tmp_path):
    """Run ``python -m MODULE ARGUMENTS`` in an empty folder."""

    def run_module(module, *arguments):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    return run_module


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process. Gives (exit status, output, errors)."""
    from emcheck.cli import main

    def invoke(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "path", list(sys.path))
        monkeypatch.setattr(sys, "argv", ["emcheck", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code or 0, *capsys.readouterr())

    return invoke
