"""What a family's model offers to the claims that say what they need."""

import emcheck as ec
from emcheck.claims.space import Space
from emcheck.signatures import parameters_of


def capabilities(family: ec.Family) -> set[str]:
    """The values of `Claim.needs` that the family meets, judged by one of its settings."""
    if not isinstance(family, ec.Family) or family.build is None:
        raise ec.InputError(
            f"general_claims needs functions decorated with @ec.family, not {family!r}"
        )
    space = Space(family.axes)
    if space.has_strategies:
        return {"protocol"}
    values = space.realise(space.first_corner())
    setting = family.build(**{k: v for k, v in values.items() if k in parameters_of(family.build)})
    if not isinstance(setting, ec.Setting):
        raise ec.InputError(f"the family {family.name} must return an ec.Setting")
    return {"protocol", "quadratic"} if setting.model.quadratic else {"protocol"}
