"""CPU time and memory of ``emcheck diagnose`` on a file of a million steps with four states."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import emcheck as ec

STEPS = 1_000_000


def cases(rng):
    transitions = 0.85 * np.eye(4) + 0.15 * rng.dirichlet(np.ones(4), 4)
    chain = {"initial": np.full(4, 0.25), "transitions": transitions}
    normals = {"means": [[0.0], [1.5], [3.0], [4.5]], "covariances": np.ones((4, 1, 1))}
    yield ec.GaussianHMM(4), chain | normals
    yield ec.PoissonHMM(4), chain | {"rates": [[2.0], [4.0], [7.0], [11.0]]}
    yield ec.CategoricalHMM(4, 6), chain | {"probabilities": rng.dirichlet(np.ones(6), 4)}


def diagnosed(file, model):
    """The result, and what the command used."""
    options = ["--model", model.name, "--components", "4", "--json"]
    command = [sys.executable, "-m", "emcheck", "diagnose", file, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        return json.load(process.stdout), os.wait4(process.pid, 0)[2]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| Model | Status | EM's rate | CPU time | Memory |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "chain.csv"
        for model, truth in cases(rng):
            rows = model.sample(rng, model.pack(truth), STEPS, 1)[0]
            np.savetxt(file, rows, "%.8g", header="value", comments="")
            found, used = diagnosed(file, model)
            seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
            figures = f"{found['rate']:.3f} | {seconds:.1f} s | {megabytes:.0f} MB"
            print(f"| {model.name} | {found['status']} | {figures} |", flush=True)
