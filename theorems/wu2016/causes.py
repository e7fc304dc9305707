"""The slips behind the errata, the weightiest first, and what each changes downstream."""

import emcheck as ec

CAUSES = (
    ec.Cause(
        "A union bound spends δ three times",
        ("lemma-3.2", "proposition-3.3", "theorem-3.2", "proposition-3.4", "theorem-3.4"),
        r"The proof of Lemma 3.2 gives each of three events $\delta/3$, but the tolerances are "
        r"taken at $\delta$. Taking them at $\delta/3$ repairs all five statements, and changes "
        "only constants in Section 4.",
    ),
    ec.Cause(
        "The start is not restricted",
        ("theorem-3.3",),
        "Definition (6) and the proof start EM in $B_r$, and the statement does not repeat that. "
        "Nothing else changes.",
    ),
    ec.Cause(
        "A mean value bound drops 2/σ²",
        ("display-a.2", "lemma-4.2", "corollary-4.2", "equation-75"),
        r"The mixture's bounds get the wrong power of $\sigma$. At $\sigma = 1$ nothing changes.",
    ),
    ec.Cause(
        "A heavy tail is given an exponential bound",
        ("lemma-4.5",),
        r"A term $y^2x^2$ needs $\log^2(1/\delta)$ at a fixed $n$. The sample size of Corollary "
        "4.4 is large enough for the printed bound.",
    ),
    ec.Cause(
        "One direction stands for all",
        ("lemma-4.6",),
        "A bound that is uniform over directions needs the dimension. Corollary 4.4 has a factor "
        "$p$ to spare.",
    ),
    ec.Cause(
        "A residual is bounded only at θ*",
        ("lemma-c.3", "lemma-c.4", "lemma-c.5", "lemma-4.11"),
        r"Elsewhere in the ball the bounds need a factor $1 + \omega\eta$, or its square. In "
        r"Corollary 4.6, $C(\omega, \eta)$ absorbs it.",
    ),
    ec.Cause(
        "A summand is dropped",
        ("lemma-c.6", "lemma-c.7", "lemma-4.10"),
        r"The bounds vanish as $\eta \to 0$, and what they bound does not. (72) keeps Corollary "
        r"4.6 away from small $\eta$.",
    ),
    ec.Cause(
        "Masking undoes a cancellation",
        ("lemma-c.1",),
        "Lemmas 4.8 and 4.9 need only the repaired bound, and stand.",
    ),
    ec.Cause(
        "Q has the wrong constant",
        ("q-function-4.2", "q-function-4.3"),
        "No step of EM sees a constant.",
    ),
    ec.Cause(
        "An edge case is not excluded",
        ("remark-2.1", "lemma-3.1", "corollary-4.4", "lemma-e.4"),
        r"Each holds under a premise that a reader would supply: a Hessian that is not zero, "
        r"something hidden, $\delta \le 1/2$, and a regular family. Nothing else changes.",
    ),
    ec.Cause(
        "Loose remarks",
        ("figure-1-slopes", "remark-4.9"),
        "These say a little more than was proved, and no proof relies on them.",
        remark=True,
    ),
    ec.Cause(
        "Slips in the lecture note",
        ("note-posterior", "note-q", "note-convex-q"),
        "The note is no part of the paper. It takes the prior for the posterior, and calls Q "
        "convex. With the posterior as weights, its step is EM.",
    ),
)
