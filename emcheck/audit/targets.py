"""From what a user names, on the command line or in Python, to an adapter."""

import importlib
import inspect
import sys
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..families.auditing import audited_families
from ..files import path_from
from ..models.protocol import Model
from .any_model.driver import ModelAdapter

#: By short name: the module, the object in it, and the distribution that installs them.
LIBRARIES = {
    "sklearn": ("sklearn.mixture", "GaussianMixture", "scikit-learn"),
    "hmmlearn": ("hmmlearn.hmm", "GMMHMM", "hmmlearn"),
    "emcheck": ("emcheck.audit.own", "OwnModels", "emcheck"),
}


@dataclass(frozen=True)
class Target:
    """An object, by the module that holds it and the folder from which that is imported."""

    module: str
    name: str
    folder: Path

    @classmethod
    def named(cls, text: str, folder: Path = Path()) -> Target:
        """A library's short name, or ``[FOLDER/]MODULE[.py]:OBJECT`` as seen from ``folder``."""
        if text in LIBRARIES:
            return cls(*LIBRARIES[text][:2], folder)
        location, _, name = text.rpartition(":")
        module = Path(location).name.removesuffix(".py")
        if not all([*module.split("."), *map(str.isidentifier, name.split("."))]):
            raise InputError(
                f"cannot audit {text!r}: give {', '.join(LIBRARIES)}, or MODULE:OBJECT such as "
                "mypackage.em:MyMixture"
            )
        return cls(module, name, folder / Path(location).parent)

    def home_from(self, other: Path) -> Path | None:
        """The way from ``other`` to the module's folder. None if the module is an installed one."""
        top = self.module.partition(".")[0]
        local = (self.folder / f"{top}.py").is_file() or (self.folder / top).is_dir()
        return path_from(other, self.folder) if local else None

    def text_from(self, other: Path) -> str:
        """What `named` needs to find this again from the folder ``other``."""
        short = [name for name, entry in LIBRARIES.items() if entry[:2] == (self.module, self.name)]
        home = self.home_from(other)
        if short and (home is None or short == ["emcheck"]):
            return short[0]
        return f"{(home or Path()) / self.module}:{self.name}"

    def load(self) -> Any:
        # First, as under `python -m`: a maintainer means the checkout, not an installed release.
        if self.home_from(self.folder) and (home := str(self.folder.resolve())) not in sys.path[:1]:
            sys.path.insert(0, home)
        try:
            module = importlib.import_module(self.module)
        except ImportError as error:
            missing = (error.name or self.module).partition(".")[0]
            if missing in LIBRARIES and not sys.modules.get(missing):
                command = f"pip install {LIBRARIES[missing][2]}"
                raise InputError(
                    f"{missing} is not installed; install it with: {command}"
                ) from error
            raise InputError(f"cannot import {self.module}: {error}") from error
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"importing {self.module} raised {cause}") from error
        try:
            return attrgetter(self.name)(module)
        except AttributeError:
            raise InputError(f"the module {self.module} has no {self.name}") from None

    def versions(self) -> dict[str, str]:
        """Those of the audited package and of the libraries that it builds on, once loaded."""
        package = self.module.partition(".")[0]
        loaded = [name for name in (package, *LIBRARIES) if name in sys.modules]
        return {
            LIBRARIES[name][2] if name in LIBRARIES else name: str(version)
            for name in loaded
            if (version := getattr(sys.modules[name], "__version__", None))
        }


def adapter_for(implementation: Any) -> Any:
    """An adapter is taken as it is. A class is either an adapter's, or one that a family drives."""
    if isinstance(implementation, str):
        implementation = Target.named(implementation).load()
    is_class, lacking = inspect.isclass(implementation), "a library's interface: it is not a class"
    name = getattr(implementation, "__name__", f"this {type(implementation).__name__}")
    if issubclass(implementation if is_class else type(implementation), Model):
        try:
            return ModelAdapter(implementation)
        except Exception as error:
            raise InputError(
                f"cannot make {name}() with no arguments; audit an instance"
            ) from error
    for family in audited_families().values() if is_class else ():
        try:
            if driver := family.driver(implementation):
                return driver
        except InputError as error:
            lacking = str(error)
    if not callable(getattr(implementation, "step", None)):
        raise InputError(f"{name} is no adapter, for it has no step method, and it lacks {lacking}")
    try:
        return implementation() if is_class else implementation
    except Exception as error:
        raise InputError(f"cannot make the adapter {name}() with no arguments: {error}") from error
