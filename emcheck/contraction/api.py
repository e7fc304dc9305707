"""`emcheck.rates`."""

from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from ..engine.setting import Setting
from ..errors import InputError
from ..models.named import named_model
from ..models.protocol import Model
from ..models.two_normals import TwoNormals
from .guarantees import check_delta, guarantees
from .inputs import check_data, check_limits, load
from .oracle import finite, oracle_rates
from .result import Rates
from .sample import require_unique_step, sample_rates


def rates(
    model: str | Model,
    theta: ArrayLike,
    radius: float,
    *,
    sigma: float | None = None,
    missing: float | None = None,
    weight: float | None = None,
    outer_radius: float | None = None,
    data: ArrayLike | str | PathLike[str] | None = None,
    delta: float | None = None,
    n: int | None = None,
    seed: int = 1,
) -> Rates:
    """The paper's contraction quantities for θ* = ``theta``, on the ball of this ``radius``.

    Parameters
    ----------
    model
        The name of one of the catalogue's models, or any `Model`.
    sigma, missing, weight
        A named model's noise (1), missing probability (the data's share, if there are data) and
        weight on component 1 (0.5).
    outer_radius
        R. By default it is infinite where Q is quadratic, and ``radius`` elsewhere.
    data
        One data set, or the path of a table, for its own Γ̄ₙ, V̄ₙ, Ēₙ and rate.
    delta
        A failure probability, for the sample size from which Theorem 3.2 applies.
    n, seed
        With ``delta``: the sample size at which to state the bound, and the simulation's seed.
    """
    notes: list[str] = []
    rows = None if data is None else load(data, notes)
    if n is not None and (delta is None or n < 1):
        raise InputError("n is a positive sample size for the bound at delta, and needs delta")
    if model == "missing-covariates" and missing is None:
        if rows is None or rows.ndim != 2 or not rows[:, 1:].size:
            raise InputError(
                "missing-covariates needs the missing probability, such as --missing 0.1"
            )
        missing = float(np.isnan(rows[:, 1:]).mean())
        notes.append(f"The missing probability is taken from the data, as {missing:.4g}.")
    if isinstance(model, str):
        name, model = model, named_model(model, sigma=sigma, missing=missing, weight=weight)
    elif (sigma, missing, weight) == (None, None, None):
        name = type(model).__name__
    else:
        raise InputError(
            "sigma, missing and weight go with a model's name; an instance has its own"
        )
    if delta is not None:
        check_delta(delta)
    setting = Setting(model, theta, radius, outer_radius)
    check_limits(setting)
    rows = None if rows is None else check_data(model, setting.p, rows)
    if isinstance(model, TwoNormals):
        notes.append("The ball mixes means with variances, so κ̄ depends on the units of the data.")

    with np.errstate(all="ignore"):
        if rows is not None:
            require_unique_step(setting, rows)
        oracle = oracle_rates(setting)
        sample = None if rows is None else sample_rates(setting, rows)
        count = n or (len(rows) if rows is not None and rows.ndim == 2 else None)
        promised = None if delta is None else guarantees(setting, delta, count, seed)
    return Rates(
        model=name,
        theta_star=tuple(setting.theta_star.tolist()),
        radius=setting.radius,
        outer_radius=finite(setting.outer_radius),
        quadratic=model.quadratic,
        oracle=oracle,
        sample=sample,
        guarantees=promised,
        notes=tuple(notes),
    )
