"""A hidden Markov model with Poisson counts."""

from dataclasses import dataclass, field

from ...numerics.arrays import Array
from ..hidden_markov import HiddenMarkov
from ..poisson_emissions import PoissonEmissions, Sums


@dataclass(frozen=True)
class PoissonHMM(PoissonEmissions, HiddenMarkov):
    """A hidden Markov model in which each state emits independent counts at rates of its own."""

    #: hmmlearn's (a, b), with which a rate λ from n rows in all becomes (a + nλ)/(b + n).
    prior: tuple[Array, Array] | None = field(default=None, kw_only=True, compare=False, repr=False)

    name = "poisson-hmm"

    def maximise(self, tally: Sums) -> Array:
        if self.prior:
            (events, rows), n = self.prior, tally.mass.sum(axis=1)[:, None, None]
            tally = tally._replace(
                sums=(events * tally.mass[..., None] + n * tally.sums) / (rows + n)
            )
        return super().maximise(tally)
