"""What a user chooses for a run, and how much searching that buys for one claim."""

from dataclasses import dataclass
from numbers import Integral

from ..errors import InputError

DEFAULT_SEED = 1
PROFILES = {"default": 1, "thorough": 5}


@dataclass(frozen=True)
class Options:
    """The seed, the profile, and each claim's budget if it has one."""

    seed: int = DEFAULT_SEED
    profile: str = "default"
    max_seconds: float | None = None
    max_replicates: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral):
            raise InputError(f"the seed must be a whole number, not {self.seed!r}")
        object.__setattr__(self, "seed", int(self.seed))
        if self.profile not in PROFILES:
            raise InputError(f"the profile {self.profile!r} is not one of {', '.join(PROFILES)}")
        for budget in (self.max_seconds, self.max_replicates):
            if budget is not None and not budget > 0:
                raise InputError(f"a budget must be positive, not {budget}")


@dataclass(frozen=True)
class Effort:
    """The size of the heuristic stages. No guarantee depends on it."""

    cases: int

    @property
    def chains(self) -> int:
        """Independent Hypothesis runs: what lets one claim's search use several cores."""
        return min(max(self.cases // 25, 1), 4 if self.cases <= 200 else 16)

    @property
    def corners(self) -> int:
        return min(max(self.cases * 2 // 3, 4), 512)

    @property
    def ample(self) -> bool:
        """If not, rays keep to small samples, and search again only where they must."""
        return self.cases >= 50

    @property
    def finalists(self) -> int:
        return 16 if self.cases >= 100 else 4
