"""From what a user names, on the command line or in Python, to an adapter."""

import importlib
import inspect
import os
import sys
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..families.covariances import KINDS
from .adapters.hmm import OneStateHMM
from .adapters.mixture_class import MixtureClass

#: By short name: the module, the object in it, and the distribution that installs them.
LIBRARIES = {
    "sklearn": ("sklearn.mixture", "GaussianMixture", "scikit-learn"),
    "hmmlearn": ("hmmlearn.hmm", "GMMHMM", "hmmlearn"),
    "emcheck": ("emcheck.audit.adapters.own", "OwnModels", "emcheck"),
}
_INTERFACE = ("n_components", "weights_init", "means_init", "precisions_init", "max_iter", "tol")
# None, scikit-learn's default, and enough to show where it enters the M-step.
_RIDGES = (0.0, 1e-6, 0.1)


@dataclass(frozen=True)
class Target:
    """An object, by the module that holds it and the folder from which that is imported."""

    module: str
    name: str
    folder: Path

    @classmethod
    def named(cls, text: str, folder: Path = Path()) -> "Target":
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
        return Path(os.path.relpath(self.folder.resolve(), other.resolve())) if local else None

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
    """An adapter is taken as it is. A class is either an adapter's, or an estimator's."""
    if isinstance(implementation, str):
        implementation = Target.named(implementation).load()
    is_class = inspect.isclass(implementation)
    name = getattr(implementation, "__name__", f"this {type(implementation).__name__}")
    if is_class and any(base.__name__ == "GMMHMM" for base in implementation.__mro__):
        return OneStateHMM(implementation)
    accepted = _constructor_arguments(implementation) if is_class else set()
    if accepted.issuperset(_INTERFACE):
        kinds = [{"covariance_type": kind} for kind in KINDS if "covariance_type" in accepted]
        ridges = [{"reg_covar": ridge} for ridge in _RIDGES if "reg_covar" in accepted]
        options: list[dict[str, Any]] = [k | r for k in kinds or [{}] for r in ridges or [{}]]
        return MixtureClass(implementation, options)
    if not callable(getattr(implementation, "step", None)):
        lacking = ", ".join(argument for argument in _INTERFACE if argument not in accepted)
        reason = f"its constructor does not take {lacking}" if is_class else "it is not a class"
        raise InputError(
            f"{name} is no adapter, for it has no step method, and it lacks GaussianMixture's "
            f"interface: {reason}"
        )
    try:
        return implementation() if is_class else implementation
    except Exception as error:
        raise InputError(f"cannot make the adapter {name}() with no arguments: {error}") from error


def _constructor_arguments(estimator: type) -> set[str]:
    """A constructor that passes ``**keywords`` on also takes those of its base class."""
    names: set[str] = set()
    for base in estimator.__mro__[:-1]:
        if "__init__" in vars(base):
            parameters = inspect.signature(vars(base)["__init__"]).parameters.values()
            names |= {parameter.name for parameter in parameters}
            if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
                break
    return names
