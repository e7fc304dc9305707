"""The default for Γ, V and ℰ: the definitions (8) to (10), applied to a model's own Q."""

from functools import cached_property

import numpy as np

from ..models.protocol import Model, shaped
from ..models.surface import Surface
from ..models.surrogate import Surrogate
from ..numerics.arrays import Array, dot


class NumericSurface(Surface):
    """A surface that needs only the required methods of the protocol."""

    precision = 1e-4
    exact = False

    def __init__(self, model: Model, theta_star: Array, data: Array) -> None:
        sizes = np.abs(theta_star)
        #: Each coordinate is moved in proportion to its size: parameters often differ in units.
        self.scales = sizes + 0.1 * min(1.0, float(sizes.max()) or 1.0)
        super().__init__(theta_star, len(data), step=2e-3 * float(self.scales.min()))
        self.model, self.data = model, data

    def flatten(self, offsets: Array) -> tuple[Array, Array]:
        """θ and its data set, with data sets × points as the one batch axis of the protocol."""
        shape = (self.batch, offsets.shape[1], *self.data.shape[1:])
        data = np.broadcast_to(self.data[:, None], shape).reshape(-1, *shape[2:])
        return (self.theta_star + offsets).reshape(len(data), -1), data

    @cached_property
    def error(self) -> Array:
        return self.given(self.spread(np.zeros((1, len(self.theta_star))))).slope[:, 0]

    def raw_gamma(self, offsets: Array) -> Array:
        return self.given(offsets).slope - self.error[:, None]

    def given(self, offsets: Array) -> Surrogate:
        return NumericSurrogate(self, offsets)

    def log_likelihood(self, offsets: Array) -> Array:
        theta, data = self.flatten(offsets)
        heights = self.model.log_likelihood(theta, data)
        return shaped(self.model, "log_likelihood", heights, theta.shape[:1]).reshape(
            self.batch, -1
        )


class NumericSurrogate(Surrogate):
    def __init__(self, surface: NumericSurface, offsets: Array) -> None:
        self.surface, self.shape = surface, offsets.shape
        self.model, self.flat_shape = surface.model, (offsets[..., 0].size, offsets.shape[2])
        self.expectations = self.model.e_step(*surface.flatten(offsets))
        self.slope = self.gradient(np.zeros(self.shape))

    def _q(self, new: Array) -> Array:
        theta = np.broadcast_to(self.surface.theta_star + new, self.shape).reshape(self.flat_shape)
        values = self.model.q(theta, self.expectations)
        return shaped(self.model, "q", values, self.flat_shape[:1]).reshape(self.shape[:2])

    def gradient(self, new: Array) -> Array:
        steps = 1e-5 * self.surface.scales
        rises = [self._q(new + shift) - self._q(new - shift) for shift in np.diag(steps)]
        return np.asarray(np.stack(rises, axis=-1) / (2 * steps))

    def concavity(self, new: Array) -> Array:
        # Closer to θ* the difference is all rounding, and V is a quadratic form.
        lengths = np.sqrt(dot(new, new))
        stretch = np.maximum(1.0, self.surface.step / np.maximum(lengths, 1e-100))
        far = new * stretch[..., None]
        remainder = self._q(far) - self._q(np.zeros(self.shape)) - dot(self.slope, far)
        return np.asarray(remainder / stretch**2)

    def maximiser(self) -> Array:
        theta = shaped(self.model, "m_step", self.model.m_step(self.expectations), self.flat_shape)
        return np.asarray(theta.reshape(self.shape) - self.surface.theta_star)


class SimulatedPopulation(NumericSurface):
    """One large data set, less its own statistical error.

    The population's ℰ is zero (Proposition 2.2), so the sample's is a control variate. Left in, it
    would move EM's limit off θ*, and drown every small error that Theorem 3.1 speaks of.
    """

    @cached_property
    def _drift(self) -> tuple[Array, Array]:
        """The sample's ℰₙ, and its EM step from θ*."""
        at_truth = NumericSurrogate(self, np.zeros((1, 1, len(self.theta_star))))
        return at_truth.slope, at_truth.maximiser()

    def given(self, offsets: Array) -> Surrogate:
        return _Recentred(NumericSurrogate(self, offsets), *self._drift)

    def log_likelihood(self, offsets: Array) -> Array:
        # ℰₙ is also the gradient of Lₙ at θ*.
        return np.asarray(super().log_likelihood(offsets) - dot(self._drift[0], offsets))


class _Recentred(Surrogate):
    def __init__(self, raw: Surrogate, error: Array, step: Array) -> None:
        self.raw, self.error, self.step = raw, error, step
        self.slope = raw.slope - error

    def gradient(self, new: Array) -> Array:
        return self.raw.gradient(new) - self.error

    def concavity(self, new: Array) -> Array:
        return self.raw.concavity(new)

    def maximiser(self) -> Array:
        return self.raw.maximiser() - self.step


def surface_of(model: Model, theta_star: Array, data: Array) -> Surface:
    """The model's closed forms on a batch of data sets if it has them, or else the default."""
    return model.surface(theta_star, data) or NumericSurface(model, theta_star, data)
