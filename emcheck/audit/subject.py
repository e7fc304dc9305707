"""The adapter protocol, and an adapter once it has been checked against that protocol."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..diagnosis.problem import MODELS
from ..errors import InputError
from ..families.covariances import KINDS
from ..families.free import Parameters
from ..families.gaussian_mixture.model import GaussianMixture
from ..numerics.arrays import Array
from .textbook import Objective

Options = Mapping[str, Any]
OPTIONAL_METHODS = ("responsibilities", "log_likelihood", "iterate", "fit", "search")


class Adapter(Protocol):
    """An EM implementation as the audit sees it. Any object with `step` will do.

    Each further method lets more laws run. All take the keywords of one of ``options``.

    ``responsibilities(data, parameters)``
        The posterior of each row's component, ``(n, K)``.
    ``log_likelihood(data, parameters)``
        The total over the rows, constants included and any prior left out.
    ``iterate(data, start, counts)``
        The parameters after ``counts[0]`` steps, resumed for ``counts[1]`` more, and so on.
    ``fit(data, start, limit)``
        The parameters when its own stopping rule or ``limit`` steps end the fit. It may add
        ``converged``, ``steps``, ``tolerance``, ``log_likelihood``, ``lower_bound``,
        ``responsibilities``, ``labels`` and ``precisions``.
    ``search(data, components)``
        As ``fit``, from starts of its own.
    ``objective(data, start)``
        A mapping of `Objective`'s fields, if it maximises more than the likelihood.

    The optional attributes are ``model``, ``options`` (a list of mappings) and ``dtype``.
    """

    def step(self, data: Array, start: Parameters) -> Mapping[str, ArrayLike]:
        """The parameters after one EM step from ``start``, with the components in their order."""


@dataclass(frozen=True)
class Variant:
    """A model or covariance type. It gets a verdict of its own, over all of its options."""

    model: str
    covariance_type: str
    #: By the text that a witness shows.
    options: dict[str, Options]

    @property
    def name(self) -> str:
        return self.covariance_type if self.model == GaussianMixture.name else self.model


@dataclass(frozen=True)
class Subject:
    adapter: Any
    variants: tuple[Variant, ...]
    #: The spacing of the floating-point numbers in which it computes.
    epsilon: float

    @classmethod
    def of(cls, adapter: Any) -> "Subject":
        given = getattr(adapter, "options", [{}])
        listed = list(given) if isinstance(given, Iterable) else []
        if not listed or not all(isinstance(options, Mapping) for options in listed):
            raise InputError(f"an adapter's options are a list of dicts, not {given!r:.80}")
        variants: dict[str, Variant] = {}
        for options in listed:
            variant = _variant_of(adapter, options)
            rest = (item for item in options.items() if item[0] not in ("model", "covariance_type"))
            label = " ".join(f"{name}={value}" for name, value in rest) or "default"
            variants.setdefault(variant.name, variant).options[label] = options
        dtype = getattr(adapter, "dtype", "float64")
        if dtype not in ("float64", "float32", np.float64, np.float32):
            raise InputError(f"an adapter's dtype is 'float64' or 'float32', not {dtype!r}")
        return cls(adapter, tuple(variants.values()), float(np.finfo(dtype).eps))

    def has(self, method: str) -> bool:
        return callable(getattr(self.adapter, method, None))

    def objective(
        self, variant: Variant, options: Options, data: Array, start: Parameters
    ) -> Objective:
        declared = {"reg_covar": options.get("reg_covar", 0.0)}
        if self.has("objective"):
            declared |= self.adapter.objective(data.copy(), start, **options)
        gaussian = variant.model == GaussianMixture.name
        allowed = Objective._fields[1:] if gaussian else ("weight_count",)
        for name, value in declared.items():
            if name not in allowed and (name not in Objective._fields or np.any(value)):
                raise InputError(
                    f"the objective of {variant.model} has no {name!r}, only {', '.join(allowed)}"
                )
        # Lists, so that a reproducer script can spell the objective out.
        plain = {name: np.asarray(value, dtype=float).tolist() for name, value in declared.items()}
        return Objective(variant.covariance_type, **plain)


def _variant_of(adapter: Any, options: Options) -> Variant:
    model = options.get("model", getattr(adapter, "model", GaussianMixture.name))
    if model not in MODELS:
        raise InputError(f"an adapter's model is one of {', '.join(MODELS)}, not {model!r:.60}")
    if (kind := options.get("covariance_type", "full")) not in KINDS:
        raise InputError(f"an adapter's covariance_type is one of {', '.join(KINDS)}, not {kind!r}")
    return Variant(model, kind, {})
