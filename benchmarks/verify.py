"""`emcheck verify` on the first release's catalogue, with that release's engine and with today's.

Today's catalogue draws far more data, and today's judge searches harder. So both runs keep the
release's claims and judge, which makes the checks and their effort the same. It needs git.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from harness import Row

ROOT, RELEASE, TARGET = Path(__file__).parents[1], "9f6ca87", 2
ENGINE = [
    "kernels/*.py",
    "numerics/*.py",
    "models/**/*.py",
    *(f"engine/{name}.py" for name in ("em", "fluctuation", "search", "setting", "suprema")),
]
WARM_UP = """
import numpy as np, emcheck as ec
for kind in ec.SymmetricMixture, ec.SymmetricRegression, ec.MissingCovariates:
    setting = ec.Setting(kind(), [-3, 3, 1, 1], 0.5)
    data = setting.draw(np.random.default_rng(0), 50, 1)
    setting.oracle, setting.quantities(data), setting.sample_em(data, np.zeros(4), 1)
"""


def verify(overlay):
    """CPU seconds and verdicts of the release, with today's files that match ``overlay``."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "emcheck", "theorems"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        (folder / "theorems").rename(folder / "emcheck" / "theorems")
        for file in (file for pattern in overlay for file in ROOT.glob(f"emcheck/{pattern}")):
            (folder / file.relative_to(ROOT)).parent.mkdir(exist_ok=True)
            shutil.copy(file, folder / file.relative_to(ROOT))

        def python(*arguments):
            command = [sys.executable, *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            return os.times().children_user + os.times().children_system

        compiled = python("-c", WARM_UP)
        seconds = python("-m", "emcheck", "verify", "--jobs", "1") - compiled
        results = json.loads((folder / "reports" / "results.json").read_text("utf-8"))["results"]
    return seconds, [(result["id"], result["model"], result["verdict"]) for result in results]


def rows():
    (before, expected), (now, verdicts) = verify([]), verify(ENGINE)
    assert verdicts == expected
    size = f"the first release's {len(verdicts)} checks"
    yield Row("`verify`, at the same effort", size, now, {"that release": before}, TARGET)
