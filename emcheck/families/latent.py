"""Models in which each row comes from one of K hidden components."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.compiler import dense
from ..numerics.arrays import Array, Mask
from .constraints import Parameter
from .frames import Frame
from .free import Dataset, FreeModel
from .strips import Block, Strips

Labels = NDArray[np.int64]

#: A mean log-likelihood below this stands for log 0.
_IMPOSSIBLE = -1e150


class Densities(Protocol):
    """The components at each row of θ."""

    def write(self, block: Block) -> None:
        """Put each row's log-density under each component into ``block.joint``."""


class Tally(Protocol):
    """What the emissions' M-step needs to know of the rows, under each component's posterior."""

    @property
    def mass(self) -> Array:
        """The expected number of rows of each component, ``(batch, K)``."""

    def add(self, block: Block) -> None:
        """Take in more rows, whose posterior is in ``block.joint``."""


@dataclass(frozen=True)
class LatentModel(FreeModel):
    """A model joins two halves, each a subclass of this one, so that each is written once.

    The *hidden* half says how a row's component is chosen: on its own, or along a Markov chain.
    The *emissions* say what a component's rows are like. θ holds their parameters in that order.
    """

    components: int = 2

    #: What the field calls a component of this model.
    noun: ClassVar[str] = "component"

    def __post_init__(self) -> None:
        if not isinstance(self.components, int | np.integer) or self.components < 1:
            raise InputError(f"components must be a whole number from 1, not {self.components!r}")

    # The hidden half.

    @property
    @abstractmethod
    def hidden_parameters(self) -> dict[str, Parameter]: ...

    @abstractmethod
    def describe_hidden(self, name: str, index: tuple[int, ...]) -> str: ...

    @abstractmethod
    def draw_labels(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Labels: ...

    # The emissions.

    @property
    @abstractmethod
    def emission_parameters(self) -> dict[str, Parameter]: ...

    @abstractmethod
    def describe_emission(
        self, name: str, index: tuple[int, ...], columns: Sequence[str]
    ) -> str: ...

    @abstractmethod
    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        """A row from each of these components, at one θ."""

    @abstractmethod
    def densities(self, theta: Array, data: Strips) -> Densities: ...

    @abstractmethod
    def tally(self, batch: int) -> Tally:
        """A tally of no rows yet."""

    @abstractmethod
    def maximise(self, tally: Any) -> Array:
        """The M-step for the emissions' part of θ."""

    @abstractmethod
    def expected_log_density(self, theta: Array, tally: Any) -> Array:
        """Each component's mean log-density over its share of the rows, ``(batch, K)``."""

    @abstractmethod
    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        """A random start: each component's share of the rows, and the emissions' part of θ."""

    def emission_frames(self, theta: Array, tally: Any, n: float, held: Mask) -> Iterator[Frame]:
        """Frames per row for one θ and its tally of n rows, leaving out the ``held`` entries."""
        raise NotImplementedError(f"{self.name} has information of its own")

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        """`degeneracy` of the emissions."""
        return None

    def log_base(self, data: Array, counts: Array | None) -> Array | float:
        """The part of each data set's total log-likelihood that `densities` leaves out."""
        return 0.0

    # Both together.

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return self.hidden_parameters | self.emission_parameters

    @cached_property
    def hidden_size(self) -> int:
        return sum(parameter.size for parameter in self.hidden_parameters.values())

    def for_each(self, theta: Array, data: Strips) -> Array:
        """θ with a row for each data set. The kernels check no bounds, so it is checked here."""
        if theta.shape != (data.batch, self.size) or data.shape[1] != self.width:
            self.check_layout(theta.shape[-1], data.shape)
            if len(theta) != 1:
                raise InputError(f"there are {len(theta)} rows of θ for {data.batch} data sets")
            theta = np.broadcast_to(theta, (data.batch, self.size))
        return dense(theta)

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name in self.emission_parameters:
            return self.describe_emission(name, index, columns)
        return self.describe_hidden(name, index)

    def check_start(self, theta: Array, data: Dataset, columns: Sequence[str]) -> None:
        zeros = (theta == 0) & np.concatenate(
            [np.full(parameter.size, parameter.closed) for parameter in self.parameters.values()]
        )
        if not zeros.any() or self.sweep_on(data)(theta[None])[1][0] > _IMPOSSIBLE:
            return
        # Lifted a little, the zero that the rows need is the one that a step raises most.
        image = self.sweep_on(data)(np.where(zeros, 1e-30, theta)[None])[0][0]
        entry = np.where(zeros, np.nan_to_num(image), -1).argmax()
        for name, values in self.unpack(1.0 * (np.arange(self.size) == entry)).items():
            if self.parameters[name].closed and values.any():
                label = self.describe(name, tuple(np.argwhere(values)[0]), columns)
                raise InputError(f"these data are impossible under this fit, whose {label} is 0")

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        return self.emit(rng, theta, self.draw_labels(rng, theta, n, size))
