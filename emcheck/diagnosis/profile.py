"""The profile likelihood of any family, from nothing but its EM step and its information.

A point z stands for θ = limit + z·deviations, so that the log-likelihood is close to −‖z‖²/2
below its maximum. To hold one parameter at a value is to hold a·z, for a unit vector a. EM then
maximises over the rest if each step is taken back to that plane along the parameter's
complete-data regression on the others, which is what a constrained M-step does to first order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..families.constraints import SIMPLEX
from ..numerics.arrays import Array
from .limit import Limit

#: The 97.5% point of a normal. Its square is the 95% point of the likelihood-ratio statistic.
Z_95 = 1.959963984540054
_MOST_PLANES, _MOST_STEPS, _MIXING_MEMORY = 30, 80, 6
# In standard errors: how near to the ridge, how near to Z_95, and how near to an edge is enough.
_ON_RIDGE, _ON_TARGET, AT_EDGE = 0.1, 0.05, 0.01


class _Visit(NamedTuple):
    z: Array
    #: One EM step from z, and how far the total log-likelihood at z is below the limit's.
    move: Array
    drop: float


class _RidgePoint(NamedTuple):
    """The maximum on the plane a·z = offset. `root` is that of the likelihood-ratio statistic."""

    offset: float
    root: float
    z: Array


class ProfileLikelihood:
    """Finds where the likelihood, maximised over all other parameters, has fallen by 1.92."""

    def __init__(self, limit: Limit) -> None:
        assert limit.deviations is not None
        assert limit.fractions is not None
        self.problem, self.centre, self.deviations = limit.problem, limit.theta, limit.deviations
        self.observed = 1 - limit.fractions
        # There are fewer deviations than entries of θ where some are fixed or sum to 1.
        basis, triangle = np.linalg.qr(self.deviations.T)
        self.to_z = np.linalg.solve(triangle, basis.T).T
        self.peak = float(self.problem.sweep(self.centre[None])[1][0])
        self.quantities = len(self.problem.quantities(self.centre))
        #: EM steps spent so far.
        self.steps = 0

    def end(self, place: int, a: Array) -> Array | None:
        """θ at one end of a quantity's interval, or at the edge of the parameter space."""
        z = self._follow_ridge(a, self._mover(place, a))
        return None if z is None else self.centre + z @ self.deviations

    def _mover(self, place: int, a: Array) -> Callable[[Array], Array]:
        """At any z, the change by which an M-step would meet a rise of 1 in a·z."""
        model, regression = self.problem.model, a * self.observed / (a**2 @ self.observed)
        marked = self.problem.by_name(1.0 * (np.arange(self.quantities) == place))
        name = next(name for name, mark in marked.items() if mark.any())
        parameter, mark = model.parameters.get(name), marked[name]
        if parameter is None or parameter.constraint is not SIMPLEX or mark.shape[-1] < 3:
            return lambda z: regression

        def in_proportion(z: Array) -> Array:
            """The other probabilities give way in their present proportions, which drift."""
            theta = self.centre + z @ self.deviations
            named = model.unpack(theta)
            named[name] = np.where(mark.any(axis=-1, keepdims=True), mark, named[name])
            change = (model.pack(named) - theta) @ self.to_z
            return np.asarray(change / (a @ change))

        return in_proportion

    def _follow_ridge(self, a: Array, mover: Callable[[Array], Array]) -> Array | None:
        inside, outside = _RidgePoint(0.0, 0.0, 0 * a), None
        offset, tangent = Z_95, a
        for _ in range(_MOST_PLANES):
            step = offset - inside.offset
            # Along the tangent, some other parameter may be the one that leaves the space.
            start = self._visit(inside.z + step * tangent)
            start = start or self._visit(inside.z + step * mover(inside.z))
            if start is None:
                if step < AT_EDGE:
                    return inside.z
                offset -= step / 2
                continue
            best = self._maximise(start, a, mover)
            point = _RidgePoint(offset, float(np.sqrt(2 * max(best.drop, 0.0))), best.z)
            rise = point.root - inside.root
            if abs(point.root - Z_95) < _ON_TARGET and rise > _ON_TARGET:
                return inside.z + (point.z - inside.z) * (Z_95 - inside.root) / rise
            tangent = (point.z - inside.z) / step
            inside, outside = (inside, point) if point.root > Z_95 else (point, outside)
            if outside is None:
                secant = (Z_95 - inside.root) * step / max(rise, 1e-9)
                offset += min(max(secant, AT_EDGE), 2 * step, offset)
                continue
            if (gap := outside.offset - inside.offset) < 2 * AT_EDGE:
                return outside.z
            tangent = (outside.z - inside.z) / gap
            share = (Z_95 - inside.root) / (outside.root - inside.root)
            offset = inside.offset + gap * min(max(share, 0.2), 0.9)
        return None

    def _maximise(self, point: _Visit, a: Array, mover: Callable[[Array], Array]) -> _Visit:
        """Constrained EM on the plane through ``point``, sped up by Anderson mixing."""
        history: list[_Visit] = []
        for _ in range(_MOST_STEPS):
            point = point._replace(move=point.move - mover(point.z + point.move) * (a @ point.move))
            gradient = point.move / self.observed
            gradient -= a * (a @ gradient)
            if (squared := float(gradient @ gradient)) < _ON_RIDGE**2:
                return point._replace(drop=point.drop - squared / 2)
            if history:
                moves = np.array([point.move - earlier.move for earlier in history])
                points = np.array([point.z - earlier.z for earlier in history])
                weights = self.observed**-0.5
                shares = np.linalg.lstsq((moves * weights).T, point.move * weights, rcond=1e-6)[0]
                leap = point.move - shares @ (points + moves)
            else:
                leap = gradient if squared < 4 else point.move  # Newton's step, if it is short
            history = [*history, point][-_MIXING_MEMORY:]
            following = self._visit(point.z + leap)
            if following is None or following.drop > point.drop + 1e-3:
                following = self._visit(point.z + point.move)
            if following is None:
                break
            point = following
        return point

    def _visit(self, z: Array) -> _Visit | None:
        theta = (self.centre + z @ self.deviations)[None]
        if not self.problem.model.admits(theta)[0]:
            return None
        self.steps += 1
        try:
            image, loglik = self.problem.sweep(theta)
        except np.linalg.LinAlgError:
            return None
        if not (np.isfinite(image).all() and np.isfinite(loglik[0])):
            return None
        return _Visit(z, (image - theta)[0] @ self.to_z, self.problem.n * (self.peak - loglik[0]))
