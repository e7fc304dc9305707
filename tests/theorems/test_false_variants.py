"""The nearest false statements do not pass: each bound up to a constant, with a factor changed.

`pytest -m slow -s tests/theorems/test_false_variants.py` prints each variant's verdict.
"""

import inspect
import math
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import pytest
from emcheck.theorems import catalogue
from emcheck.theorems.wu2016.bounds import snr_and_omega
from emcheck.theorems.wu2016.missing_covariates.fluctuations import gamma_constant

import emcheck as ec
from emcheck.claims.intervals import Interval
from emcheck.judge.job import jobs_of
from emcheck.judge.kinds.up_to_constant import KIND

#: Bounds that have p and log(1/δ) to the first power. The others have their square roots.
LINEAR = ("lemma-4.5-corrected", "corollary-4.4/rate", "corollary-4.4-corrected")
BOUNDS = [
    job
    for job in jobs_of(catalogue(), "default")
    if job.claim.kind == "up_to_constant" and job.claim.expected(job.model) == "supported"
]


def scaled(claim, factor):
    """The claim with its right sides multiplied by ``factor``, a function of some of its axes."""
    own, extra = (list(inspect.signature(f).parameters) for f in (claim.function, factor))

    def variant(**values):
        comparison = claim.function(**{name: values[name] for name in own})
        by = factor(**{name: values[name] for name in extra})
        return ec.Comparison(tuple(replace(p, right=by * p.right) for p in comparison.parts))

    names = dict.fromkeys(own + extra)
    keyword = inspect.Parameter.KEYWORD_ONLY
    variant.__signature__ = inspect.Signature([inspect.Parameter(n, keyword) for n in names])
    return replace(claim, function=variant)


def without_the_term_in_omega(setting):
    snr, omega = snr_and_omega(setting)
    rest = 1 + gamma_constant(setting)
    return rest / (rest + (1 + snr) / (omega * snr))


def variants_of(job):
    claim, space = job.claim, job.space(KIND)
    axes = space.axes_at(space.first_corner())
    power = 1 if claim.id in LINEAR else 0.5

    def runs(name):
        return name in axes and bool(axes[name].ray_directions())

    factors = {
        ("p", "without p"): lambda p: p**-power,
        ("delta", "without log(1/δ)"): lambda delta: math.log(1 / delta) ** -power,
        ("n", "times n^-0.1"): lambda n: n**-0.1,
        ("n", "times n^-0.25"): lambda n: n**-0.25,
        ("sample_size", "times n^-0.1"): lambda sample_size: sample_size**-0.1,
        ("sample_size", "times n^-0.25"): lambda sample_size: sample_size**-0.25,
        ("sigma", "times σ"): lambda sigma: sigma,
    }
    found = {
        name: (scaled(claim, factor), axis)
        for (axis, name), factor in factors.items()
        if runs(axis)
    }
    if claim.id == "corollary-4.6/sample-size":
        found["without the term in 1/ω"] = scaled(claim, without_the_term_in_omega), "omega"
    if claim.id == "lemma-e.8":
        any_sample = {**claim.axes, "n": ec.integers(1, 10**6, log=True)}
        found["without its premise"] = replace(claim, axes=any_sample), "delta"
    return found


def verdict_of(job, claim, axis, executor=None):
    """The variant's own ray is tried alone first. Further rays could only add to its doubts."""

    def alone(axes):
        others = {n: a for n, a in axes.items() if n != axis and isinstance(a, Interval)}
        held = {n: replace(a, ray=False) for n, a in others.items()}
        return {**axes, **held, **({"delta": ec.reals(0.25, 0.25)} if "delta" in held else {})}

    family = job.family and replace(job.family, axes=alone(job.family.axes))
    result = ec.check(replace(claim, axes=alone(claim.axes)), model=family, executor=executor)
    if result.verdict == "supported" or not result.rays:
        result = ec.check(claim, model=job.family, executor=executor)
    return result


def test_each_statement_of_section_4_has_variants_in_n_p_and_delta():
    names = {}
    for job in BOUNDS:
        if "n" in job.claim.axes and job.claim.id.startswith(("lemma-", "corollary-")):
            names.setdefault(job.claim.id.partition("/")[0], set()).update(variants_of(job))
    assert len(names) >= 13
    for id, found in names.items():
        assert {"without p", "without log(1/δ)", "times n^-0.1"} <= found, id


@pytest.mark.slow
def test_at_least_95_percent_of_the_false_variants_are_not_supported():
    verdicts = {}
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for job in BOUNDS:
            for name, variant in variants_of(job).items():
                verdict = verdict_of(job, *variant, pool).verdict
                verdicts[f"{job.label} {name}"] = verdict
                print(verdict, job.label, name, flush=True)
    survivors = [name for name, verdict in verdicts.items() if verdict == "supported"]
    print(f"{len(survivors)} of {len(verdicts)} variants are supported: {survivors}")
    assert "error" not in verdicts.values()
    assert len(survivors) <= 0.05 * len(verdicts)
