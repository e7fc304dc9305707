"""A digest of everything that a result depends on, so that ``--resume`` reuses nothing stale."""

import hashlib
import os
import pickle
import re
import sys
import time
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from ..files import path_from, read_output
from ..judge.job import Job
from .inputs import INSTALLED, UNSEEN, inputs_read, own_folders

_LIBRARIES = ("emcheck", "hypothesis", "numpy", "scipy", "statsmodels")
_DATA = (bool, int, float, str, bytes, list, tuple, dict, np.ndarray, np.generic)


@cache
def versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    return {"python": python} | {name: metadata.version(name) for name in _LIBRARIES}


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _digest_of_file(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@cache
def own_digest() -> str:
    files = {file for home in own_folders() for file in home.rglob("*.py")}
    return _digest(sorted(map(_digest_of_file, files)))


class Fingerprints:
    """Digests of the files that loading the claims opened, and of those that checking them did.

    Make it just after loading. Files are named from ``folder``, so that both can move.
    """

    def __init__(self, folder: Path, jobs: Iterable[Job], claim_files: Collection[Path]) -> None:
        self.folder, self._began = folder.resolve(), time.time()
        self._known: dict[str, str] = {}
        self._name = cache(self._name_of)
        # Now, since a strategy changes as it is used.
        self._stated = {job.label: _statement_of(job) for job in jobs}
        read = inputs_read()
        self._loaded = self.names(read)
        self._modules = {
            self._name(file): module
            for module in list(sys.modules.values())
            if (file := getattr(module, "__dict__", {}).get("__file__")) in read
        }
        sources = {name: read_output(self._file(name)) for name in self._modules}
        #: Claims files that no other code names, and that so bear on their own claims only.
        self._standalone = {
            name
            for name in self.names(str(file.resolve()) for file in claim_files)
            if not any(
                os.fsencode(Path(name).stem) in text for at, text in sources.items() if at != name
            )
        }
        for name in self._loaded:
            self._digest_of(name)

    def names(self, inputs: Iterable[str]) -> tuple[str, ...]:
        """Inputs as a run stores them. The libraries that it has a version for are left out."""
        versioned = {INSTALLED + library for library in _LIBRARIES}
        return tuple(sorted({self._name(each) for each in inputs if each not in versioned}))

    def inputs(self, origin: str | None, opened: Iterable[str]) -> tuple[str, ...]:
        """What a claim may depend on: what loading read, and the `names` that were ``opened``."""
        return tuple(sorted({*self._loaded} - (self._standalone - {origin}) | {*opened}))

    def of(self, job: Job, inputs: Iterable[str]) -> str:
        digests = [(name, self._digest_of(name)) for name in inputs]
        return _digest(self._stated[job.label], versions(), own_digest(), digests)

    def _name_of(self, input: str) -> str:
        if input.startswith((INSTALLED, UNSEEN)):
            return input
        # A link keeps its own name, since it may be pointed elsewhere.
        return str(path_from(self.folder, Path(input).parent) / Path(input).name)

    def _file(self, name: str) -> Path:
        # The system cannot follow ".." out of a folder that does not exist yet.
        return Path(os.path.normpath(self.folder / name))

    def _digest_of(self, name: str) -> str:
        if name == UNSEEN:
            return uuid.uuid4().hex
        if name not in self._known:
            installed = name.startswith(INSTALLED)
            self._known[name] = _digest_of_package(name) if installed else self._of_file(name)
        return self._known[name]

    def _of_file(self, name: str) -> str:
        file = self._file(name)
        try:
            if not file.is_file():
                return "no file"
            if self._began < file.stat().st_mtime <= time.time():
                return uuid.uuid4().hex  # It changed under the run, so nothing may match it.
            content = _digest_of_file(file)
            if file.suffix == ".py" and (named := _environment_named_in(file)):
                content = _digest(content, named)
        except OSError:
            return "unreadable"
        # What a module took from the environment, or read through a C library, shows in its data.
        variables = vars(self._modules[name]) if name in self._modules else {}
        data = [v for k, v in variables.items() if isinstance(v, _DATA) and not k.startswith("__")]
        return _digest(content, [_digest_of_value(value) for value in data])


def _environment_named_in(source: Path) -> list[tuple[str, str]]:
    """Python reports no reading of the environment, so any quoted word may be a variable."""
    words = {word.decode() for word in re.findall(rb"""["'](\w\w+)["']""", source.read_bytes())}
    return [(word, os.environ[word]) for word in sorted(words) if word in os.environ]


def _statement_of(job: Job) -> str:
    """What may come from no file: an audit's known failures, or a range from the environment."""
    axes = [*job.claim.axes.values(), *(job.family.axes.values() if job.family else ())]
    expected = job.claim.expected(job.model)
    return _digest(job.label, expected, job.claim.note, list(map(_digest_of_value, axes)))


def _digest_of_value(value: object) -> str:
    with suppress(Exception):
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    return ""


def _digest_of_package(name: str) -> str:
    """By the sizes and times of its files, since reading a large library would take seconds."""
    stamps = []
    for top in (Path(entry, name.removeprefix(INSTALLED)) for entry in sys.path):
        files = [top] if top.is_file() else []
        for folder, _, names in os.walk(top):
            if os.path.basename(folder) != "__pycache__":
                files += [Path(folder, each) for each in names]
        stamps += [(file.name, (stat := file.lstat()).st_size, stat.st_mtime_ns) for file in files]
    return _digest(sorted(stamps))
