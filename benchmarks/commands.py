"""The time and memory of each command, start-up included, on small and on large inputs."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLAIM = """
import emcheck as ec

@ec.always(x=ec.reals(0, 1))
def square(x):
    return ec.at_most(x * x, x)
"""
SIZES = (3_000, 300_000)
COMMANDS = [
    "--help",
    "verify claim.py",
    "report reports",
    "rates symmetric-mixture --theta=2,0,0 --radius 0.5",
    "rates missing-covariates --theta=2,1,0 --radius 0.5 --missing 0.1",
    *(f"rates symmetric-mixture --theta=2,0,0 --radius 0.5 --data {n}.csv" for n in SIZES),
    *(f"diagnose {n}.csv --model gaussian-mixture --components 2" for n in SIZES),
    "audit sklearn",
]


def measure(command, folder):
    """Wall seconds, CPU seconds, and the megabytes of the largest process."""
    began, arguments = time.perf_counter(), [sys.executable, "-m", "emcheck", *command.split()]
    process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), command
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


if __name__ == "__main__":
    print("| `emcheck ...` | Wall time | CPU time | Memory |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory starts from this process's, so this one does without numpy.
        rng, folder = random.Random(0), Path(name)
        (folder / "claim.py").write_text(CLAIM)
        for n in SIZES:
            with (folder / f"{n}.csv").open("w") as file:
                print("y1,y2,y3", file=file)
                for _ in range(n):
                    means = rng.choice([-2, 2]), 0, 0
                    print(*(f"{rng.gauss(mean, 1):.6f}" for mean in means), sep=",", file=file)
        # Each runs twice, since the first run may compile kernels.
        for command in sys.argv[1:] or COMMANDS:
            wall, cpu, memory = min(measure(command, folder) for _ in range(2))
            print(f"| `{command}` | {wall:.2g} s | {cpu:.2g} s | {memory:.0f} MB |", flush=True)
