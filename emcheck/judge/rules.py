"""What a kind of claim asks of each evaluation. This half of a kind travels to workers."""

from ..claims.space import Space


class Rules:
    """How replicates are counted, and which case is worse. The defaults are those of ``always``."""

    #: Cases that Hypothesis searches.
    cases = 200
    #: Whether the search looks for a case that holds, and not for one that fails.
    seeks = False
    #: Whether one replicate settles the verdict.
    pathwise = True
    #: If right sides are shapes: the multiple of them at which the claim fails.
    cap: float | None = None
    #: If an axis called delta is a failure probability: the least that plain sampling can judge,
    #: and whether the axis must exist.
    smallest_plain_delta: float | None = None
    needs_delta = False

    def searched(self, space: Space) -> Space:
        """The part of a claim's space that the search covers."""
        return space
