"""What emcheck needs to know about a latent-variable model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..errors import InputError
from ..numerics.arrays import BLOCK_ELEMENTS, Array, Mask

if TYPE_CHECKING:
    from .surface import Surface

Step = Callable[[Array], Array]


class Stepper(ABC):
    """A `Step` on ``batch`` data sets that can also take many steps in one call."""

    batch: int
    p: int

    @abstractmethod
    def fill(self, path: Array) -> None:
        """Continue each data set's ``path``, ``(batch, steps + 1, p)``, from its first row."""

    def __call__(self, theta: Array) -> Array:
        path = np.empty((self.batch, 2, self.p))
        path[:, 0] = theta
        self.fill(path)
        return path[:, 1]


class Model(ABC):
    """A latent-variable model: five required methods, and closed forms if it has any.

    Every method works on a batch. ``theta`` has shape ``(batch, p)``, and ``data`` is an array
    whose first axis is the same batch, usually ``(batch, n, columns)``. The log-likelihood and Q
    are means over the observations, not sums.
    """

    #: Whether Q(θ′|θ) is quadratic in θ′, as the sharp theorems and an infinite R need.
    quadratic: ClassVar[bool] = False
    #: Observations that stand in for the population where the model gives no `population`.
    simulation_size: ClassVar[int] = 2**15
    #: Cells of data that `stepper` is given at once, so that its work stays in the cache.
    block_elements: ClassVar[int] = BLOCK_ELEMENTS

    @abstractmethod
    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        """Draw ``size`` data sets of ``n`` observations at one ``theta``, of shape ``(p,)``."""

    @abstractmethod
    def log_likelihood(self, theta: Array, data: Array) -> Array:
        """The mean log-density of each data set, shape ``(batch,)``."""

    @abstractmethod
    def e_step(self, theta: Array, data: Array) -> Any:
        """Whatever `m_step` and `q` need to know about the data and the posterior at ``theta``."""

    @abstractmethod
    def m_step(self, expectations: Any) -> Array:
        """The maximiser of Q, shape ``(batch, p)``."""

    @abstractmethod
    def q(self, theta: Array, expectations: Any) -> Array:
        """The expected complete log-likelihood at ``theta``, shape ``(batch,)``."""

    def admits(self, theta: Array) -> Mask:
        """Which rows of ``theta`` lie in the parameter space."""
        return np.asarray(np.isfinite(theta).all(axis=-1))

    def check_ball(self, theta_star: Array, radius: float) -> None:
        """Raise `InputError` if the ball leaves the parameter space. This tries each axis."""
        axes = radius * np.eye(len(theta_star))
        if not self.admits(theta_star + np.concatenate([axes, -axes])).all():
            raise InputError(
                f"a ball of radius {radius:g} around θ* = {theta_star.tolist()} leaves the "
                f"parameter space of {type(self).__name__}"
            )

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        """Raise `InputError` if one data set of this shape cannot go with p parameters."""
        return

    def stepper(self, data: Array) -> Step:
        """One EM step on ``data``. Override it to prepare the data once for many steps."""
        return lambda theta: shaped(
            self, "m_step", self.m_step(self.e_step(theta, data)), theta.shape
        )

    def surface(self, theta_star: Array, data: Array) -> Surface | None:
        """Closed forms for Γₙ, Vₙ and ℰₙ. Without them the engine differentiates `q`."""
        return None

    def population(self, theta_star: Array) -> Surface | None:
        """Exact population quantities. Without them the engine simulates, and says so."""
        return None


def require_columns(shape: tuple[int, ...], width: int, reason: str) -> None:
    """For `Model.check_layout`, where a data set is rows of ``width`` columns."""
    if len(shape) != 2 or not shape[0]:
        raise InputError(f"one data set must have rows and columns, not the shape {shape}")
    if shape[1] != width:
        columns = "1 column" if shape[1] == 1 else f"{shape[1]} columns"
        raise InputError(f"the data have {columns} of numbers, but {reason}")


def shaped(model: Model, method: str, returned: Array, shape: tuple[int, ...]) -> Array:
    """What a model's method returned, unless broadcasting would hide that its shape is wrong."""
    if np.shape(returned) != shape:
        wanted = "(batch, p)" if len(shape) == 2 else "(batch,)"
        raise InputError(
            f"{type(model).__name__}.{method} gave shape {np.shape(returned)}; it must give "
            f"{wanted}, here {shape}"
        )
    return returned
