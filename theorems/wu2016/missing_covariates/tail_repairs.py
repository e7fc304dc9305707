"""Lemmas C.4 to C.7, repaired. Each has its original's left side, under a larger bound."""

import emcheck as ec
from emcheck.numerics.arrays import Array

from . import tails
from .tails import Imputation


def _distance(setting: Imputation) -> float:
    """‖θ − θ*‖/σ, which is ωη."""
    return setting.omega * setting.snr


def _with_summand(setting: Imputation) -> float:
    """The factor by which the summand that Lemma C.6 drops enlarges its bound."""
    ec.require(setting.omega > 0, "θ ≠ θ*")
    return 1 + _distance(setting) / setting.mean_bound


def _enlarged(printed: ec.Comparison, factor: float) -> ec.Comparison:
    (part,) = printed.parts
    return ec.at_most(part.left, factor * part.right, atol=part.slack)


@tails.mean_norm_le.repair(
    "The imputed covariates, away from θ*",
    id="lemma-c.4-corrected/mean",
    uses=["lemma-c.3-corrected"],
)
def mean_norm_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$\|u^\top\mu_\theta\|_{\psi_2} \le \sqrt{3}(1 + \omega\eta)\|u\|$."""
    return _enlarged(tails.mean_norm_le.function(setting, u), 1 + _distance(setting))


@tails.product_norm_le.repair(
    "Their product with Y, away from θ*", id="lemma-c.4-corrected/product"
)
def product_norm_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$\|u^\top\mu_\theta Y\|_{\psi_1} \le C(1 + \omega\eta)(\|\theta^*\| + \sigma)\|u\|$."""
    return _enlarged(tails.product_norm_le.function(setting, u), 1 + _distance(setting))


@tails.second_moment_norm_le.repair(
    "The imputed second moment, away from θ*", uses=["lemma-c.4-corrected"]
)
def second_moment_norm_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""$\|u^\top\Sigma_\theta v\|_{\psi_1} \le C(1 + \omega^2\eta^2)\|u\|\|v\|$."""
    return _enlarged(
        tails.second_moment_norm_le.function(setting, u, v), 1 + _distance(setting) ** 2
    )


@tails.mean_change_le.repair(
    "The imputed covariates are Lipschitz, with both summands",
    id="lemma-c.6-corrected/mean",
    uses=["lemma-c.3-corrected"],
)
def mean_change_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""The first bound of Lemma C.6 holds with $\|\theta - \theta^*\|\|u\|/\sigma$ added."""
    return _enlarged(tails.mean_change_le.function(setting, u), _with_summand(setting))


@tails.product_change_le.repair(
    "Their product with Y is Lipschitz, with both summands", id="lemma-c.6-corrected/product"
)
def product_change_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""The second bound of Lemma C.6 holds with $C(1 + \eta)\|\theta - \theta^*\|\|u\|$ added."""
    return _enlarged(tails.product_change_le.function(setting, u), _with_summand(setting))


@tails.outer_product_change_le.repair(
    "The imputed outer product is Lipschitz, with both summands",
    uses=["lemma-c.4-corrected", "lemma-c.6-corrected"],
)
def outer_product_change_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""The second bound of Lemma C.7 holds with $C\|\theta - \theta^*\|\|u\|\|v\|/\sigma$ added."""
    return _enlarged(tails.outer_product_change_le.function(setting, u, v), _with_summand(setting))
