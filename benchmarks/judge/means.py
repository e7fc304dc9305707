"""Bounds on expectations, and inequalities with no chance in them."""

import numpy as np
from numpy import log, sqrt
from pairs import at_least, pair
from rates import fixed
from scipy.special import poch, rel_entr

import emcheck as ec
from emcheck import always


def james_stein_loss(rng, size, case):
    errors = rng.standard_normal((size, case.p))
    observed = case.theta + errors
    shrunk = (1 - (case.p - 2) / (observed**2).sum(axis=1, keepdims=True)) * observed
    return ec.mean(((shrunk - case.theta) ** 2).sum(axis=1))


PAIRS = [
    pair(
        "jensen",
        always(k=ec.integers(1, 100)),
        lambda rng, size, c: ec.mean(sqrt(rng.gamma(c.k, size=size))),
        true=lambda c: sqrt(c.k),
        false=lambda c: sqrt(c.k - 0.3),
    ),
    pair(
        "mean-of-largest-normal",
        always(p=ec.integers(2, 200, log=True)),
        lambda rng, size, c: ec.mean(rng.standard_normal((size, c.p)).max(axis=1)),
        true=lambda c: sqrt(2 * log(c.p)),
        false=lambda c: sqrt(1.3 * log(c.p)),
    ),
    pair(
        "sample-deviation",
        always(df=ec.integers(5, 100)),
        lambda rng, size, c: ec.mean(sqrt(rng.chisquare(c.df, size) / c.df)),
        true=lambda c: sqrt(2 / c.df) * poch(c.df / 2, 0.5),
        false=lambda c: 1,
        compare=ec.close,
    ),
    pair(
        "james-stein",
        always(p=ec.integers(10, 30), theta=ec.reals(0, 3)),
        james_stein_loss,
        true=lambda c: c.p,
        false=lambda c: 0.9 * c.p,
    ),
    pair(
        "khintchine",
        always(n=ec.integers(1, 1000, log=True)),
        lambda rng, size, c: ec.mean(np.abs(2 * rng.binomial(c.n, 0.5, size) - c.n)),
        true=lambda c: sqrt(c.n / 2),
        false=lambda c: sqrt(2 * c.n / np.pi),
        compare=at_least,
    ),
    pair(
        "inverse-chi-squared",
        always(p=ec.integers(12, 60)),
        lambda rng, size, c: ec.mean(1 / rng.chisquare(c.p, size)),
        true=lambda c: 1 / (c.p - 2),
        false=lambda c: 1 / (c.p - 1),
    ),
    pair(
        "pinsker",
        always(p=ec.reals(0.01, 0.99), q=ec.reals(0.01, 0.99)),
        fixed(lambda c: rel_entr(c.p, c.q) + rel_entr(1 - c.p, 1 - c.q) + 1e-14),
        true=lambda c: 2 * (c.p - c.q) ** 2,
        false=lambda c: 2.01 * (c.p - c.q) ** 2,
        compare=at_least,
    ),
    pair(
        "logarithm",
        always(x=ec.reals(0, 10)),
        fixed(lambda c: np.log1p(c.x)),
        true=lambda c: c.x - c.x**2 / 2,
        false=lambda c: c.x - 0.45 * c.x**2,
        compare=at_least,
    ),
    pair(
        "hoeffding-lemma",
        always(q=ec.reals(0, 1), s=ec.reals(-5, 5)),
        fixed(lambda c: 1 + np.log1p(c.q * np.expm1(c.s)) - c.q * c.s),
        true=lambda c: 1 + c.s**2 / 8,
        false=lambda c: 1 + c.s**2 / 8.1,
    ),
]
