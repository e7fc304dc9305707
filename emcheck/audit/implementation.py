"""The adapter protocol, and an adapter once it has been checked against that protocol."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families.auditing import FamilyAudit, Keywords, Ranges, audited_families
from ..families.free import Parameters
from ..numerics.arrays import Array

OPTIONAL_METHODS = (
    *("responsibilities", "log_likelihood", "iterate", "fit", "search", "multistart"),
    *("fit_predict", "sample", "q"),
)
#: The fields of `Recipe` that an adapter may limit.
_LIMITED = (
    *("components", "dimensions", "rows", "sequences", "levels", "scale", "shift"),
    *("separation", "offset", "imbalance", "elongation"),
)
DEFAULT_MODEL = "gaussian-mixture"


class Adapter(Protocol):
    """An EM implementation as the audit sees it. Any object with `step` will do.

    Each of `OPTIONAL_METHODS` lets more laws run. The optional attributes are ``model``,
    ``options``, ``dtype`` and ``ranges``. One with ``example`` is of a family of its own.
    docs/audit.md describes them all.
    """

    def step(self, data: Array, start: Parameters) -> Mapping[str, ArrayLike]:
        """The parameters after one EM step from ``start``, with the components in their order."""


@dataclass(frozen=True)
class Implementation:
    """The code under audit, for one model or covariance type, which gets verdicts of its own."""

    adapter: Any
    name: str
    #: None if it draws its own examples.
    family: type[FamilyAudit] | None
    #: The spacing of the floating-point numbers in which it computes.
    epsilon: float
    #: The keywords to try, by the text that a witness shows.
    options: dict[str, Keywords]
    ranges: Ranges

    def has(self, method: str) -> bool:
        return callable(getattr(self.adapter, method, None))

    def clip(self, name: str, value: float) -> Any:
        """The nearest value of a field of `Recipe` that it accepts."""
        low, high = self.ranges.get(name, (value, value))
        return type(value)(min(max(value, low), high))

    def objective(
        self, family: FamilyAudit, data: Array, start: Parameters, options: Keywords
    ) -> Keywords:
        """What it declares beside the likelihood, for this problem."""
        declared = {key: options.get(key, 0.0) for key in ("reg_covar", "variance_floor")}
        if hasattr(self.adapter, "variance_floor"):
            declared["variance_floor"] = self.adapter.variance_floor
        if self.has("objective"):
            declared |= self.adapter.objective(data.copy(), start, **options)
        # Lists, so that a reproducer script can spell the objective out.
        plain = {key: np.asarray(value, dtype=float).tolist() for key, value in declared.items()}
        plain = {key: value for key, value in plain.items() if np.any(value)}
        if strangers := plain.keys() - family.declarable:
            raise InputError(
                f"the objective of {family.name} has no {min(strangers)!r}, "
                f"only {', '.join(family.declarable) or 'the likelihood'}"
            )
        return plain


def implementations_in(adapter: Any) -> list[Implementation]:
    """Check what an adapter declares, and group its options by model."""
    given, dtype = getattr(adapter, "options", [{}]), getattr(adapter, "dtype", "float64")
    listed = list(given) if isinstance(given, Iterable) else []
    if not listed or not all(isinstance(options, Mapping) for options in listed):
        raise InputError(f"an adapter's options are a list of dicts, not {given!r:.80}")
    if dtype not in ("float64", "float32", np.float64, np.float32):
        raise InputError(f"an adapter's dtype is 'float64' or 'float32', not {dtype!r}")
    found = dict[str, Implementation]()
    for options in listed:
        family = _family(adapter, options)
        name = family.variant(options) if family else _name(adapter)
        ranges = _ranges(getattr(adapter, "ranges", {}), family.ranges if family else {})
        new = Implementation(adapter, name, family, float(np.finfo(dtype).eps), {}, ranges)
        rest = (item for item in options.items() if item[0] not in ("model", "covariance_type"))
        label = " ".join(f"{k}={v}" for k, v in (rest if family else options.items()))
        found.setdefault(name, new).options[label or "default"] = options
    return list(found.values())


def _name(adapter: Any) -> str:
    return re.sub(r"[^\w.-]", "_", str(getattr(adapter, "__name__", type(adapter).__name__)))


def _family(adapter: Any, options: Keywords) -> type[FamilyAudit] | None:
    if hasattr(adapter, "example"):
        if not callable(getattr(adapter, "log_likelihood", None)):
            raise InputError("an adapter with an example also needs a log_likelihood method")
        return None
    model = options.get("model", getattr(adapter, "model", None))
    if model is None and getattr(adapter, "constraints", None):
        raise InputError(
            "to audit a model of your own, give its adapter a method example(rng, rows) that "
            "returns data and the parameters that made them"
        )
    families = audited_families()
    if model not in [*families, None]:
        raise InputError(f"an adapter's model is one of {', '.join(families)}, not {model!r:.60}")
    return families[model or DEFAULT_MODEL]


def _ranges(declared: Any, widest: Ranges) -> Ranges:
    """The adapter's, within the family's."""
    if not isinstance(declared, Mapping):
        raise InputError("an adapter's ranges are a dict, such as {'components': (2, None)}")
    ranges = dict(widest)
    for name, ends in declared.items():
        if name not in _LIMITED:
            raise InputError(f"ranges has no {name!r}, only {', '.join(_LIMITED)}")
        pair = list(ends) if isinstance(ends, tuple | list) else [ends, ends]
        if len(pair) != 2 or not all(end is None or isinstance(end, Real) for end in pair):
            raise InputError(f"the range of {name} is a number or (lowest, highest), not {ends!r}")
        least = -math.inf if name == "shift" else 1 if name in _LIMITED[:5] else 1e-300
        low, high = ranges.get(name, (least, math.inf))
        low, high = (
            max(low, low if pair[0] is None else pair[0]),
            min(high, high if pair[1] is None else pair[1]),
        )
        if not low <= high:
            raise InputError(f"the range {ends!r} of {name} has no value that the audit can draw")
        ranges[name] = low, high
    return ranges
