"""Install emcheck and its test extra, with each requirement at exactly its lower bound."""

import re
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]

project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
requirements = chain(project["dependencies"], *project["optional-dependencies"].values())
bounds = filter(None, (re.match(r"(.+?)>=([\w.]+)", each) for each in requirements))
pins = [f"{bound[1]}=={bound[2]}" for bound in bounds]
sys.exit(subprocess.call([sys.executable, "-m", "pip", "install", "-q", f"{ROOT}[test]", *pins]))
