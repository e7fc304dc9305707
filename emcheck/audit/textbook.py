"""EM's quantities straight from their definitions, as the yardstick of every law.

Nothing here is shared with emcheck's models, so that they can be audited like any other code.
Reproducer scripts carry the parts that they use, which is why this file needs numpy alone.
"""

from typing import Any, NamedTuple

import numpy as np

from ..families.free import Parameters
from ..numerics.arrays import Array


class Objective(NamedTuple):
    """What an implementation maximises. With the defaults, that is the likelihood."""

    covariance_type: str = "full"
    #: Added to each variance after the M-step.
    reg_covar: float = 0.0
    #: The rest is a conjugate prior, in pseudo-observations; see `log_prior`.
    weight_count: float = 0.0
    mean_count: float = 0.0
    mean: Any = 0.0
    covariance_count: float = 0.0
    scatter: Any = 0.0

    @property
    def has_prior(self) -> bool:
        counts = (self.weight_count, self.mean_count, self.covariance_count)
        return any(counts) or bool(np.any(self.scatter))


def matrices(parameters: Parameters, objective: Objective) -> Array:
    """A Gaussian mixture's covariances as ``(K, d, d)``, whatever their type."""
    components, d = parameters["means"].shape
    covariances = parameters["covariances"]
    if objective.covariance_type in ("full", "tied"):
        return np.broadcast_to(covariances, (components, d, d))
    return covariances.reshape(components, -1, 1) * np.eye(d)


def log_normal(offsets: Array, covariance: Array) -> Array:
    """The log-density of N(0, covariance) at each row."""
    root = np.linalg.cholesky(covariance)
    white = offsets @ np.linalg.inv(root).T
    constant = np.log(np.diagonal(root)).sum() + len(root) * np.log(2 * np.pi) / 2
    return np.asarray(-np.einsum("ij,ij->i", white, white) / 2 - constant)


def seen_parts(data: Array, parameters: Parameters) -> tuple[Array, Array]:
    """Each row's offset and covariance, with a missing cell standing in as an independent 0."""
    seen = ~np.isnan(data)
    both = seen[:, :, None] & seen[:, None, :]
    covariances = np.where(both, parameters["covariance"], np.eye(data.shape[1]))
    return np.where(seen, data - parameters["mean"], 0.0), covariances


def log_joint(data: Array, parameters: Parameters, objective: Objective) -> Array:
    """log f(row, component), ``(n, K)``. An incomplete normal is a mixture of one."""
    if "means" in parameters:
        normals = zip(parameters["means"], matrices(parameters, objective), strict=True)
        densities = np.array([log_normal(data - mean, matrix) for mean, matrix in normals]).T
    elif "slopes" in parameters:
        errors = data[:, :1] - parameters["intercepts"] - data[:, 1:] @ parameters["slopes"].T
        variances = parameters["variances"]
        densities = -(errors**2 / variances + np.log(2 * np.pi * variances)) / 2
    else:
        offsets, covariances = seen_parts(data, parameters)
        squares = (offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0]).sum(axis=1)
        constants = np.linalg.slogdet(covariances)[1] + np.isfinite(data).sum(1) * np.log(2 * np.pi)
        densities = -(squares + constants)[:, None] / 2
    return np.asarray(densities + np.log(parameters.get("weights", 1.0)))


def e_step(data: Array, parameters: Parameters, objective: Objective) -> tuple[Array, Array]:
    """Bayes' rule: the posterior of each row's component, and each row's log-density."""
    joint = log_joint(data, parameters, objective)
    top = joint.max(axis=1, keepdims=True)
    odds = np.exp(joint - top)
    total = odds.sum(axis=1, keepdims=True)
    return odds / total, (np.log(total) + top)[:, 0]


def log_likelihood(data: Array, parameters: Parameters, objective: Objective) -> float:
    return float(e_step(data, parameters, objective)[1].sum())


def prior_scatter(objective: Objective, d: int) -> Array:
    scatter = np.asarray(objective.scatter, dtype=float)
    return scatter if scatter.ndim == 2 else scatter * np.eye(d)


def log_prior(parameters: Parameters, objective: Objective) -> float:
    """a·Σ log πₖ − ½κ·Σ (μₖ − m)ᵀΣₖ⁻¹(μₖ − m) − ½·Σ (ν·log det Σ + tr ΨΣ⁻¹).

    The last sum takes a tied covariance once.
    """
    total = objective.weight_count * np.log(parameters.get("weights", 1.0)).sum()
    if "means" in parameters:
        precisions = np.linalg.inv(matrices(parameters, objective))
        offsets = parameters["means"] - objective.mean
        total -= objective.mean_count * np.einsum("ki,kij,kj", offsets, precisions, offsets) / 2
        precisions = precisions[:1] if objective.covariance_type == "tied" else precisions
        total += objective.covariance_count * np.linalg.slogdet(precisions)[1].sum() / 2
        total -= (prior_scatter(objective, offsets.shape[1]) * precisions).sum() / 2
    return float(total)


def height(data: Array, parameters: Parameters, objective: Objective) -> float:
    """What EM climbs: the log-likelihood, and the log-prior if there is one."""
    return log_likelihood(data, parameters, objective) + log_prior(parameters, objective)


def ridge_cost(posterior: Array, parameters: Parameters, objective: Objective) -> float:
    """What to take from Q so that adding ``reg_covar`` to the variances maximises it."""
    if not objective.reg_covar:
        return 0.0
    traces = np.trace(np.linalg.inv(matrices(parameters, objective)), axis1=1, axis2=2)
    return float(objective.reg_covar * posterior.sum(axis=0) @ traces / 2)


def maximiser(data: Array, start: Parameters, posterior: Array, objective: Objective) -> Parameters:
    """The one point at which the gradient of Q(· | start) is zero."""
    if "weights" not in start:
        return _normal_maximiser(data, start)
    counts = posterior.sum(axis=0) + objective.weight_count
    if "slopes" in start:
        return {"weights": counts / counts.sum(), **_lines_maximiser(data, posterior)}
    return {"weights": counts / counts.sum(), **_normals_maximiser(data, posterior, objective)}


def _normals_maximiser(data: Array, posterior: Array, objective: Objective) -> Parameters:
    d, mass, pull = data.shape[1], posterior.sum(axis=0), objective.mean_count
    means = (posterior.T @ data + pull * np.asarray(objective.mean)) / (mass + pull)[:, None]
    scatters = objective.reg_covar * mass[:, None, None] * np.eye(d)
    for k, mean in enumerate(means):
        offsets, away = data - mean, mean - objective.mean
        scatters[k] += (offsets.T * posterior[:, k]) @ offsets + pull * np.outer(away, away)
    if objective.covariance_type == "tied":
        scatters, mass = scatters.sum(axis=0, keepdims=True), mass.sum(keepdims=True)
    full = scatters + prior_scatter(objective, d)
    full /= (mass + objective.covariance_count)[:, None, None]
    variances = np.diagonal(full, axis1=1, axis2=2)
    forms = {"full": full, "tied": full[0], "diag": variances, "spherical": variances.mean(axis=1)}
    return {"means": means, "covariances": forms[objective.covariance_type]}


def _lines_maximiser(data: Array, posterior: Array) -> Parameters:
    lines = []
    for shares in (posterior / posterior.sum(axis=0)).T:
        middle = shares @ data
        rows = (data - middle) * np.sqrt(shares)[:, None]
        basis, triangle = np.linalg.qr(rows[:, 1:])
        slopes = np.linalg.solve(triangle, basis.T @ rows[:, 0])
        errors = rows[:, 0] - rows[:, 1:] @ slopes
        lines.append((middle[0] - slopes @ middle[1:], slopes, errors @ errors))
    columns = map(np.array, zip(*lines, strict=True))
    return dict(zip(("intercepts", "slopes", "variances"), columns, strict=True))


def _normal_maximiser(data: Array, start: Parameters) -> Parameters:
    offsets, covariances = seen_parts(data, start)
    crosses = start["covariance"] * np.isfinite(data)[:, :, None]
    gains = np.linalg.solve(covariances, crosses)
    filled = np.einsum("nij,ni->nj", gains, offsets)
    doubt = start["covariance"] - np.einsum("nij,nik->jk", crosses, gains) / len(data)
    move = filled.mean(axis=0)
    covariance = (filled - move).T @ (filled - move) / len(data) + doubt
    return {"mean": start["mean"] + move, "covariance": (covariance + covariance.T) / 2}


def covariances_of(parameters: Parameters, objective: Objective) -> Array:
    """Every covariance of any of the three models, as a stack of matrices."""
    if "means" in parameters:
        return matrices(parameters, objective)
    lines = "slopes" in parameters
    return parameters["variances"][:, None, None] if lines else parameters["covariance"][None]


def variances_of(parameters: Parameters, objective: Objective) -> Array:
    return np.diagonal(covariances_of(parameters, objective), axis1=1, axis2=2)


def correlations_of(parameters: Parameters, objective: Objective) -> Array:
    spreads = np.sqrt(variances_of(parameters, objective))
    return covariances_of(parameters, objective) / spreads[:, :, None] / spreads[:, None, :]
