"""Corollary 4.4 as δ → 1, where (55) asks for no data at all."""

import math

import emcheck as ec


def _log_cover(p: int, confidence: float) -> float:
    return p * math.log(5) - math.log1p(-confidence)


@ec.about(
    id="corollary-4.4/edge",
    expect="refuted",
    certificate="../certificates/large_delta.py",
    title="(55) keeps γₙ below νₙ for every δ",
    source="Corollary 4.4 and its proof",
    models="symmetric-regression",
    corrected_by="corollary-4.4-corrected",
    impact="none",
    consequence=r"As $\delta \to 1$, (55) admits $n = 1$, while $\gamma_n$ keeps a term in "
    r"$\log L$. So $\gamma_n/\nu_n < 1$ fails for large $p$, whatever the constants. Nothing "
    r"changes for $\delta \le 1/2$.",
    note="`confidence` is 1 − δ, and L = 5ᵖ. The other parts are checked for δ ≤ 1/2.",
    cases=20,
)
@ec.up_to_constant(p=ec.integers(1, 1024, log=True), confidence=ec.reals(1e-6, 0.5, log=True))
def log_cover_le(p: int, confidence: float) -> ec.Comparison:
    r"""(55) bounds the term of $\gamma_n$ in $\log(L/\delta)$, because
    $\log(L/\delta) \le Cp\log(1/\delta)$ for every $\delta \in (0, 1)$.
    """
    return ec.at_most(_log_cover(p, confidence), -p * math.log1p(-confidence))


@log_cover_le.repair("(55) with log(2/δ) keeps γₙ below νₙ")
def log_cover_le_with_two(p: int, confidence: float) -> ec.Comparison:
    r"""With $\log(2/\delta)$ for $\log(1/\delta)$ in Corollary 4.4, the step holds:
    $\log(L/\delta) \le Cp\log(2/\delta)$.
    """
    return ec.at_most(_log_cover(p, confidence), p * (math.log(2) - math.log1p(-confidence)))
