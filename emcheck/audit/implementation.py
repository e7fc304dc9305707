"""The adapter protocol, and an adapter once it has been checked against that protocol."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families.auditing import FamilyAudit, Keywords, audited_families
from ..families.free import Parameters
from ..numerics.arrays import Array

OPTIONAL_METHODS = ("responsibilities", "log_likelihood", "iterate", "fit", "search")
DEFAULT_MODEL = "gaussian-mixture"


class Adapter(Protocol):
    """An EM implementation as the audit sees it. Any object with `step` will do.

    Each of `OPTIONAL_METHODS` lets more laws run. The optional attributes are ``model``,
    ``options`` and ``dtype``. docs/audit.md describes them all.
    """

    def step(self, data: Array, start: Parameters) -> Mapping[str, ArrayLike]:
        """The parameters after one EM step from ``start``, with the components in their order."""


@dataclass(frozen=True)
class Implementation:
    """The code under audit, for one model or covariance type, which gets verdicts of its own."""

    adapter: Any
    name: str
    family: type[FamilyAudit]
    #: The spacing of the floating-point numbers in which it computes.
    epsilon: float
    #: The keywords to try, by the text that a witness shows.
    options: dict[str, Keywords]

    def has(self, method: str) -> bool:
        return callable(getattr(self.adapter, method, None))

    def with_objective(self, family: FamilyAudit, data: Array, start: Parameters) -> FamilyAudit:
        """The family, with the objective that the adapter declares for this problem."""
        declared = {"reg_covar": family.options.get("reg_covar", 0.0)}
        if self.has("objective"):
            declared |= self.adapter.objective(data.copy(), start, **family.options)
        # Lists, so that a reproducer script can spell the objective out.
        plain = {key: np.asarray(value, dtype=float).tolist() for key, value in declared.items()}
        plain = {key: value for key, value in plain.items() if np.any(value)}
        if strangers := plain.keys() - family.declarable:
            raise InputError(
                f"the objective of {family.name} has no {min(strangers)!r}, "
                f"only {', '.join(family.declarable) or 'the likelihood'}"
            )
        return replace(family, declared=plain)


def implementations_in(adapter: Any) -> list[Implementation]:
    """Check what an adapter declares, and group its options by model."""
    given, dtype = getattr(adapter, "options", [{}]), getattr(adapter, "dtype", "float64")
    listed = list(given) if isinstance(given, Iterable) else []
    if not listed or not all(isinstance(options, Mapping) for options in listed):
        raise InputError(f"an adapter's options are a list of dicts, not {given!r:.80}")
    if dtype not in ("float64", "float32", np.float64, np.float32):
        raise InputError(f"an adapter's dtype is 'float64' or 'float32', not {dtype!r}")
    families, found = audited_families(), dict[str, Implementation]()
    for options in listed:
        model = options.get("model", getattr(adapter, "model", DEFAULT_MODEL))
        if model not in list(families):
            raise InputError(
                f"an adapter's model is one of {', '.join(families)}, not {model!r:.60}"
            )
        name = families[model].variant(options)
        new = Implementation(adapter, name, families[model], float(np.finfo(dtype).eps), {})
        rest = (item for item in options.items() if item[0] not in ("model", "covariance_type"))
        label = " ".join(f"{key}={value}" for key, value in rest) or "default"
        found.setdefault(name, new).options[label] = options
    return list(found.values())
