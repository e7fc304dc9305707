"""The parts of what `emcheck.rates` returns. A quantity that does not exist is None."""

from dataclasses import dataclass

#: κ̄ must be this far under a limit, relatively, to count as under it. At θ* = 0 it is on one.
ROUNDING = 1e-7


@dataclass(frozen=True)
class PaperRate:
    """The paper's own bounds γ̄ ≤ gamma, ν̄ ≥ nu and κ̄ ≤ kappa."""

    source: str
    gamma: float
    nu: float
    kappa: float | None


@dataclass(frozen=True)
class OracleRates:
    gamma: float
    nu: float
    #: γ̄/ν̄, unless ν̄ ≤ 0.
    kappa: float | None
    #: The θ at which γ̄ is attained.
    gamma_at: tuple[float, ...]
    #: sup ‖M(θ) − θ*‖/‖θ − θ*‖ over the ball.
    worst_step: float
    #: The spectral radius of M's Jacobian at θ*.
    local_rate: float
    #: The largest r with κ̄ < 1; zero if there is none.
    largest_radius: float
    #: What sets it: "contraction", "parameter space", or "none" if no limit was found.
    largest_radius_limit: str
    paper: PaperRate | None
    #: Standard errors of gamma, nu and kappa, if the population is simulated.
    standard_errors: dict[str, float] | None
    supremum: str = "searched"


@dataclass(frozen=True)
class ErrorBound:
    """‖θᵗ − θ*‖ ≤ rateᵗ·‖θ⁰ − θ*‖ + floor, from any start in the ball."""

    rate: float
    floor: float


@dataclass(frozen=True)
class SampleRates:
    #: The length of the data's first axis.
    n: int
    #: Γ̄ₙ as attained at `gamma_at`, and a bound on it from above.
    gamma: float
    gamma_upper: float | None
    gamma_at: tuple[float, ...]
    #: "enclosed" between `gamma` and `gamma_upper`, or only "searched".
    supremum: str
    nu: float
    error: float
    #: Γ̄ₙ/V̄ₙ, without the clipping of the paper's (25).
    kappa: float | None
    #: Where EM from θ* ends, its distance from θ*, and EM's rate there.
    fixed_point: tuple[float, ...] | None
    distance: float | None
    rate: float | None
    #: EM's ending: "converged", "collapsed" or "step-limit".
    status: str
    #: Theorem 3.2 and its sharp form, where this data set meets their premises.
    error_bound: ErrorBound | None
    sharp_error_bound: ErrorBound | None


@dataclass(frozen=True)
class Guarantee:
    """From `sample_size` on the theorem applies. The rest is for `n` observations."""

    sample_size: int
    #: Whether that size was scaled up like √n from smaller simulations.
    extrapolated: bool
    n: int
    bound: ErrorBound | None
    #: Steps from the edge of the ball until the geometric term is below the floor.
    iterations: int | None


@dataclass(frozen=True)
class Guarantees:
    delta: float
    seed: int
    theorem: Guarantee | None
    sharp: Guarantee | None
    supremum: str = "fixed points"
