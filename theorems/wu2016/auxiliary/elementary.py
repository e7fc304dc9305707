"""Lemmas D.1, E.1, E.2 and E.5: geometry and algebra."""

from functools import cache

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import Array, dot, norm, unit
from emcheck.numerics.derivatives import differentiate

from ..points import in_ball


@ec.about(id="lemma-d.1", title="Convergence onto a ball", cases=100, replicates=2)
@ec.always(
    p=ec.integers(1, 6),
    rate=ec.reals(0.01, 0.99),
    floor=ec.reals(0.01, 10, log=True),
    start=ec.reals(1.01, 100, log=True),
)
def geometric_plus_floor_iff_near_sphere(
    rng: Generator, p: int, rate: float, floor: float, start: float
) -> ec.Comparison:
    r"""A sequence outside $B_\varepsilon(\theta^*)$ has
    $\|\theta^t - \theta^*\| \le \kappa^t\|\theta^0 - \theta^*\| + \varepsilon$ exactly when there
    are $\zeta^t$ on the sphere of that ball with
    $\|\theta^t - \zeta^t\| \le \kappa^t\|\theta^0 - \theta^*\|$.
    """
    allowed = start * floor * rate ** np.arange(1, 9)[:, None]
    on_sphere = floor * unit(rng.standard_normal((8, p)))
    moves = allowed * in_ball(rng, (8,), p, 1.0)
    obeying = unit(on_sphere) * (floor + norm(moves))[:, None]
    return ec.all_of(
        sufficient=ec.at_most(norm(on_sphere + moves), allowed[:, 0] + floor),
        necessary=ec.at_most(
            norm(obeying - floor * unit(obeying)), allowed[:, 0], atol=1e-14 * floor
        ),
    )


@ec.about(id="lemma-e.1", title="Suprema move less than functions do")
@ec.always(
    points=ec.integers(1, 8), f=ec.vectors("points", -10, 10), g=ec.vectors("points", -10, 10)
)
def extrema_are_lipschitz(f: Array, g: Array) -> ec.Comparison:
    r"""$|\sup f - \sup g| \le \sup|f - g|$ and $|\inf f - \inf g| \le \sup|f - g|$."""
    distance = np.abs(f - g).max()
    return ec.all_of(
        a=ec.at_most(abs(f.max() - g.max()), distance),
        b=ec.at_most(abs(f.min() - g.min()), distance),
    )


@ec.about(
    id="lemma-e.2",
    title="The remainder of a quadratic",
    cases=100,
    replicates=2,
)
@ec.always(p=ec.integers(1, 6), x=ec.vectors("p", -10, 10), origin=ec.vectors("p", -10, 10))
def quadratic_remainder(rng: Generator, p: int, x: Array, origin: Array) -> ec.Comparison:
    r"""If $F(x) = x^\top Ax + b^\top x + c$ with $A$ symmetric, then
    $F(x) - F(x_0) - \langle\nabla F(x_0), x - x_0\rangle = (x - x_0)^\top A(x - x_0)$.
    """
    half, b, c = rng.standard_normal((p, p)), rng.standard_normal(p), rng.standard_normal()
    matrix = half + half.T

    def quadratic(points: Array) -> Array:
        return dot(points, points @ matrix + b) + c

    gradient = differentiate(quadratic, origin[None, None], step=1.0)[0, 0]
    remainder = quadratic(x) - quadratic(origin) - gradient @ (x - origin)
    return ec.close(remainder, (x - origin) @ matrix @ (x - origin), atol=1e-9)


@cache
def half_net(p: int) -> Array:
    """Unit vectors, each the furthest of a dense cloud from the rest, until none is 1/2 away."""
    cloud = unit(np.random.default_rng(p).standard_normal((20_000, p)))
    net, nearest = [cloud[0]], cloud @ cloud[0]
    # Unit vectors are 1/2 apart where their inner product is 7/8.
    while nearest.min() <= 7 / 8:
        net.append(cloud[nearest.argmin()])
        nearest = np.maximum(nearest, cloud @ net[-1])
    return np.array(net)


@ec.about(
    id="lemma-e.5",
    title="A norm from finitely many directions",
    note="The directions are constructed greedily, for p up to 5.",
)
@ec.always(p=ec.integers(1, 5), z=ec.vectors("p", -10, 10))
def norm_le_twice_net_maximum(p: int, z: Array) -> ec.Comparison:
    r"""There are $L < 5^p$ unit vectors $u_i$ such that $\|Z\| \le 2\max_i u_i^\top Z$ for every
    $Z$.
    """
    net = half_net(p)
    return ec.all_of(count=ec.below(len(net), 5**p), bound=ec.at_most(norm(z), 2 * (net @ z).max()))
