"""A digest of everything that a result depends on, so that ``--resume`` reuses nothing stale."""

import hashlib
import io
import pickle
import sys
import uuid
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..judge.job import Job
from ..judge.options import Options

_LIBRARIES = ("emcheck", "hypothesis", "numpy", "scipy", "statsmodels")


@cache
def versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    return {"python": python} | {name: metadata.version(name) for name in _LIBRARIES}


@cache
def _digest_of_source(path: Path) -> str:
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def own_digest() -> str:
    """emcheck's code and the catalogue's. They are separate folders in a checkout."""
    homes = [import_module(name).__path__[0] for name in ("emcheck", "emcheck.theorems")]
    files = {file for home in homes for file in Path(home).rglob("*.py")}
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return set(code.co_names).union(*nested)


def _digest_of_module(name: str) -> object:
    """An installed library's version, or the source of any other package."""
    module = sys.modules.get(name.partition(".")[0])
    file = getattr(module, "__file__", None)
    if module is None or module.__name__ in {"emcheck", *sys.stdlib_module_names}:
        return name
    if file and "site-packages" in Path(file).parts:
        return name, str(getattr(module, "__version__", Path(file).stat().st_mtime))
    homes = getattr(module, "__path__", [file] if file else [])
    return name, [_digest_of_source(Path(home)) for home in homes]


def _is_importable(value: FunctionType | type) -> bool:
    found: object = sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value or isinstance(value, type)


class _Describer(pickle.Pickler):
    """Pickles the claim's own file by content, and other code by its version. Never unpickled."""

    def __init__(self, buffer: io.BytesIO, home: str) -> None:
        super().__init__(buffer)
        self.home = home
        #: By id. The values are kept, so that no id is used twice.
        self.visited: dict[int, object] = {}

    def reducer_override(self, value: Any) -> Any:
        if value is tuple or (description := self._describe(value)) is None:
            return NotImplemented
        return tuple, ([description],)

    def _describe(self, value: Any) -> object:
        if isinstance(value, ModuleType):
            return _digest_of_module(value.__name__)
        if value is np.random.mtrand._rand:
            return "the global generator, which the judge seeds"
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, property | staticmethod | classmethod):
            return [getattr(value, "fget", None) or getattr(value, "__func__", None)]
        if not isinstance(value, FunctionType | type):
            return [value.__wrapped__] if hasattr(value, "cache_info") else None
        if id(value) in self.visited:
            return value.__qualname__
        # A function that a library made on the spot, such as a wrapper, may hold the user's code.
        if value.__module__ != self.home and _is_importable(value):
            return value.__qualname__, _digest_of_module(value.__module__)
        self.visited[id(value)] = value
        if isinstance(value, type):
            members = vars(value).items()
            kept = [(k, v) for k, v in members if isinstance(v, FunctionType) or k[:2] != "__"]
            return value.__bases__, [(k, v) for k, v in kept if k != "_abc_impl"]
        return self._describe_function(value)

    def _describe_function(self, function: FunctionType) -> object:
        module = function.__globals__.get("__name__", "")
        names = sorted(_names_in(function.__code__)) if module == self.home else []
        folder = Path(function.__code__.co_filename).parent
        # A module that is imported inside the function has not been loaded yet.
        beside = [
            folder / f"{name.partition('.')[0]}{end}"
            for name in names
            for end in (".py", "/__init__.py")
        ]
        return (
            module == self.home or _digest_of_module(module),
            function.__code__,
            function.__doc__,
            function.__defaults__,
            function.__kwdefaults__,
            [cell.cell_contents for cell in function.__closure__ or ()],
            [(name, function.__globals__[name]) for name in names if name in function.__globals__],
            [
                _digest_of_source(f.parent if f.stem == "__init__" else f)
                for f in beside
                if f.is_file()
            ],
        )


def fingerprint(job: Job, options: Options) -> str:
    """Equal for two runs only if the claim, what it calls, and the options are the same."""
    home = job.claim.function.__module__
    build_home = getattr(job.family and job.family.build, "__module__", home)
    # emcheck's own claims are covered by its digest; what varies then is the model.
    homes = [name for name in (home, build_home) if not name.startswith("emcheck.")]
    describer = _Describer(buffer := io.BytesIO(), homes[0] if homes else "")
    try:
        describer.dump((job, options, versions(), own_digest()))
    except Exception:
        # What cannot be described cannot be recognised, so it is never reused.
        return uuid.uuid4().hex
    return hashlib.sha256(buffer.getvalue()).hexdigest()[:32]
