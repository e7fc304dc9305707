"""Faults planted through the model protocol, each of which a claim of the catalogue must catch."""

import functools
from dataclasses import fields, replace

import numpy as np
import pytest
from emcheck.theorems import catalogue

import emcheck as ec

CLAIMS = {claim.id: claim for claim in catalogue()}
MIXTURE, REGRESSION = "symmetric-mixture", "symmetric-regression"
MISSING, NORMALS = "missing-covariates", "two-normals"


def mistaken(method, **factors):
    """The method as a model would run it whose own parameters are off by these factors."""

    def run(model, *arguments):
        wrong = replace(model, **{name: k * getattr(model, name) for name, k in factors.items()})
        return getattr(wrong, method)(*arguments)

    return {method: run}


def altered(method, change):
    """The method with ``change`` applied to what it returns."""
    return {method: lambda model, *arguments: change(getattr(model, method)(*arguments))}


def scaling(method, factor):
    """A change to a surface or a surrogate, which multiplies what one method returns."""

    def change(target):
        right = getattr(target, method)
        setattr(target, method, lambda *arguments: factor * right(*arguments))
        return target

    return change


def in_surrogates(change):
    def on_surface(surface):
        given = surface.given
        surface.given = lambda offsets: change(given(offsets))
        return surface

    return on_surface


def larger_error(surface):
    surface.error = 1.01 * surface.error
    return surface


def swapped_components(model, rng, theta, n, size):
    return replace(model, weight=1 - model.weight).sample(rng, theta, n, size)


def squared_variances(model, rng, theta, n, size):
    return model.sample(rng, np.append(theta[:2], theta[2:] ** 2), n, size)


def stepping(change):
    return altered("stepper", lambda step: lambda theta: change(step(theta)))


# fmt: off
FAULTS = {
    "the posterior has the wrong noise": (
        mistaken("e_step", sigma=2**0.5), "equation-5/identity", MIXTURE),
    "the fast step has the wrong noise": (
        mistaken("stepper", sigma=1.1), "theorem-3.2-sharp", REGRESSION),
    "the fast step is 1% long": (stepping(lambda new: 1.01 * new), "note-ascent", MIXTURE),
    "the step has a ridge": (stepping(lambda new: new / 1.001), "note-ascent", MISSING),
    "Q is doubled": (altered("q", lambda q: 2 * q), "formulas-4.2/sample", REGRESSION),
    "Q loses log 2": (altered("q", lambda q: q + np.log(2)), "equation-5/identity", REGRESSION),
    "the mixture's noise is 10% large": (
        mistaken("sample", sigma=1.1), "proposition-2.1/sample-mean", MIXTURE),
    "the mixture's noise is tripled": (
        mistaken("sample", sigma=3), "proposition-2.2/sample-mean", MIXTURE),
    "the regression's noise is 20% large": (
        mistaken("sample", sigma=1.2), "proposition-2.2/sample-mean", REGRESSION),
    "Γₙ is 10% small": (altered("surface", scaling("gamma", 0.9)), "theorem-3.2-sharp", MIXTURE),
    "Γₙ is 10% small in the regression": (
        altered("surface", scaling("gamma", 0.9)), "theorem-3.2-sharp", REGRESSION),
    "Γₙ is 10% small with gaps": (
        altered("surface", scaling("gamma", 0.9)), "theorem-3.2-sharp", MISSING),
    "ℰₙ is 1% large": (altered("surface", larger_error), "formulas-4.1/sample", MIXTURE),
    "the mixture's integral is 2.5% small": (
        altered("population", scaling("gamma", 0.975)), "formulas-4.1/population", MIXTURE),
    "the regression's integral is 2.5% small": (
        altered("population", scaling("gamma", 0.975)), "formulas-4.2/population", REGRESSION),
    "the confined step overshoots": (
        altered("population", in_surrogates(scaling("confined_maximiser", 1.1))),
        "theorem-3.1-sharp/bound", MIXTURE),
    "imputation has the wrong noise": (
        mistaken("e_step", sigma=0.7), "equation-5/identity", MISSING),
    "the closed forms impute with the wrong noise": (
        mistaken("surface", sigma=0.7), "formulas-4.3/sample", MISSING),
    "cells go missing too often": (
        mistaken("sample", missing=1.3), "proposition-2.1/sample-mean", MISSING),
    "the likelihood has the wrong noise": (
        mistaken("log_likelihood", sigma=1.5), "note-ascent", MISSING),
    "the population has too few gaps": (
        mistaken("population", missing=0.9), "formulas-4.3/population", MISSING),
    "L* has the wrong sign": (
        altered("population", scaling("log_likelihood", -1)), "proposition-2.1/maximiser", MISSING),
    "the sampler swaps the weights": (
        {"sample": swapped_components}, "proposition-2.1/sample-mean", NORMALS),
    "a variance is used as a deviation": (
        {"sample": squared_variances}, "proposition-2.2/sample-mean", NORMALS),
    "the posterior has the wrong weight": (
        mistaken("e_step", weight=0.8), "equation-5/entropy", NORMALS),
    "V is 5% large": (
        altered("surface", in_surrogates(scaling("concavity", 1.05))),
        "proposition-3.3/definitions", NORMALS),
}
# fmt: on


def with_methods(model, methods):
    """A model of a subclass in which these methods, given the sound model, replace its own."""
    overrides = {name: staticmethod(functools.partial(run, model)) for name, run in methods.items()}
    faulty = type("Faulty", (type(model),), overrides)
    return faulty(**{field.name: getattr(model, field.name) for field in fields(model)})


def verdict_with(methods, id, name):
    (family,) = (family for family in CLAIMS[id].models if family.name == name)

    @functools.wraps(family.build)
    def build(**values):
        sound = family.build(**values)
        model = with_methods(sound.model, methods)
        return ec.Setting(model, sound.theta_star, sound.radius, sound.outer_radius)

    return ec.check(CLAIMS[id].on(replace(family, build=build))).verdict


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault):
    assert verdict_with(*FAULTS[fault]) in ("refuted", "doubtful")


def test_the_planting_itself_breaks_nothing():
    unchanged = altered("surface", scaling("gamma", 1.0)) | mistaken("sample", sigma=1.0)
    assert verdict_with(unchanged, "theorem-3.2-sharp", MIXTURE) == "supported"
