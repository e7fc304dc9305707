"""The paper's title, its main theorems, its figures, and the order of its statements."""

import emcheck as ec

from .causes import CAUSES
from .figures import contraction, coverage, error_bounds, note, rates

_MAIN = {
    "theorem-3.1": r"With infinite data, EM contracts towards the truth at the oracle rate "
    r"$\overline{\kappa} = \overline{\gamma}/\overline{\nu}$, from any start within the radius of "
    r"contraction: $$\|\theta^t - \theta^*\| \le \overline{\kappa}^t \|\theta^0 - \theta^*\|.$$",
    "theorem-3.2": r"On a large sample it contracts at a random rate, down to a statistical floor. "
    r"With probability at least $1 - \delta$, "
    r"$$\|\Theta_n^t - \theta^*\| \le \overline{K}_n^t \|\Theta_n^0 - \theta^*\| + "
    r"\overline{E}_n/(\overline{V}_n - \overline{\Gamma}_n).$$",
    "theorem-3.3": r"The limit of EM is a consistent estimator. On a large sample, with "
    r"probability at least $1 - \delta$, "
    r"$$\|\tilde{\Theta}_n - \theta^*\| \le \varepsilon_s/(\nu_n - \gamma_n).$$",
    "theorem-3.4": r"The random rate concentrates on the oracle rate. On a large sample, with "
    r"probability at least $1 - \delta$, $$|\overline{K}_n - \overline{\kappa}| \le "
    r"2(\varepsilon_1 + \overline{\kappa}\varepsilon_2)/\overline{\nu}.$$",
}


def _section(title: str, introduction: str, ids: str, work: str = "the paper") -> ec.Section:
    return ec.Section(title, tuple(ids.split()), work, introduction)


_SECTIONS = [
    _section(
        "General theory",
        r"Sections 2 and 3. EM starts in the ball $B_r$ around the true parameter $\theta^*$, "
        r"and each M-step stays in $B_R$. The population’s gradient and concavity constants "
        r"$\overline{\gamma}$ and $\overline{\nu}$ have the sample counterparts "
        r"$\overline{\Gamma}_n$ and $\overline{V}_n$, and $\overline{E}_n$ is the statistical "
        r"error. The deviations $\varepsilon_1$, $\varepsilon_2$ and $\varepsilon_s$, which the "
        r"paper assumes, are calibrated on separate data. Among the parameters, `snr` is "
        r"$\|\theta^*\|/\sigma$, `omega` is $r/\|\theta^*\|$, and `outer` is $R/r$.",
        """proposition-2.1 remark-2.1 equation-5 proposition-2.2 proposition-3.1 lemma-3.1
        proposition-3.2 theorem-3.1 theorem-3.1-attained theorem-3.1-sharp lemma-3.2
        proposition-3.3 lemma-3.3 theorem-3.2 theorem-3.2-sharp theorem-3.3 proposition-3.4
        theorem-3.4 figure-1-spread figure-1-slopes faster-than-population""",
    ),
    _section(
        "Symmetric mixture",
        r"Section 4.1 and Appendix A. $Y = Z\theta^* + W$, with a hidden sign $Z$ and noise "
        r"$W \sim N(0, \sigma^2 I_p)$. The signal-to-noise ratio is "
        r"$\eta = \|\theta^*\|/\sigma$, and $K = \sigma + \|\theta^*\|$.",
        "formulas-4.1 lemma-4.1 corollary-4.1 lemma-4.2 lemma-4.3 corollary-4.2 lemma-a.1 "
        "display-a.2",
    ),
    _section(
        "Symmetric regression",
        r"Section 4.2 and Appendix B. $Y = Z\langle X, \theta^*\rangle + W$, with a hidden sign "
        r"$Z$ and $X \sim N(0, I_p)$. The relative radius is $\omega = r/\|\theta^*\|$.",
        "formulas-4.2 q-function-4.2 lemma-4.4 corollary-4.3 lemma-4.5 lemma-4.6 lemma-4.7 "
        "corollary-4.4 lemma-b.1 equation-75",
    ),
    _section(
        "Missing covariates",
        r"Section 4.3 and Appendix C. $Y = \langle X, \theta^*\rangle + W$, and each covariate "
        r"is missing with probability $\epsilon$. The subscripts $\tau$ and $s$ keep the missing "
        r"and the observed coordinates.",
        """formulas-4.3 q-function-4.3 lemma-4.8 lemma-4.9 remark-4.9 corollary-4.5 lemma-4.10
        lemma-4.11 lemma-4.12 corollary-4.6 lemma-c.1 lemma-c.2 lemma-c.3 lemma-c.4 lemma-c.5
        lemma-c.6 lemma-c.7""",
    ),
    _section(
        "Auxiliary results",
        "Appendices D and E.",
        """lemma-d.1 equation-85 lemma-d.2 lemma-e.1 lemma-e.2 lemma-e.3 lemma-e.4 lemma-e.5
        lemma-e.6 lemma-e.7 lemma-e.8""",
    ),
    _section(
        "The lecture note",
        r"An unattributed lecture note, which is no part of the paper, introduces EM on a "
        r"mixture of two normals with a known weight $\lambda$ and "
        r"$\theta = (\mu_1, \mu_2, \sigma_1^2, \sigma_2^2)$.",
        "note-labelled-fit note-jensen note-ascent note-nonconvex note-posterior note-q "
        "note-convex-q note-collapse",
        work="the lecture note",
    ),
]
_NAMES = {
    **{f"formulas-4.{k}": f"Formulas of §4.{k}" for k in (1, 2, 3)},
    **{f"q-function-4.{k}": f"Q-function of §4.{k}" for k in (2, 3)},
    **{f"equation-{k}": f"Equation ({k})" for k in (5, 75, 85)},
    **{f"note-{topic}": f"Note: {topic}" for topic in ("ascent", "posterior", "collapse")},
    "remark-2.1": "Remark on 2.1",
    "remark-4.9": "Remark on 4.9",
    "display-a.2": "Display in §A.2",
    "faster-than-population": "Faster than the oracle",
    "note-labelled-fit": "Note: labelled fit",
    "note-jensen": "Note: Jensen’s bound",
    "note-nonconvex": "Note: non-convexity",
    "note-q": "Note: Q-function",
    "note-convex-q": "Note: convex Q",
}

PAPER = ec.Paper(
    title="On the Convergence of the EM Algorithm: A Data-Adaptive Analysis",
    authors="Chong Wu, Can Yang, Hongyu Zhao and Ji Zhu",
    citation="arXiv:1611.00519v2",
    main=_MAIN,
    sections=_SECTIONS,
    names=_NAMES,
    unchecked={
        "lemma-d.2": "A supremum of a Borel function over a set of parameters is measurable. No "
        "computation can tell a measurable function from one that is not, so this lemma is listed "
        "and not checked. It needs a complete probability space, which it does not say."
    },
    added=["theorem-3.1-attained", "theorem-3.1-sharp", "theorem-3.2-sharp", "note-collapse"],
    causes=CAUSES,
    figures={
        coverage.coverage: coverage.STATEMENTS,
        rates.observed_rates: ["figure-1-spread", "figure-1-slopes"],
        rates.concentration: ["theorem-3.4"],
        error_bounds.bounds: [
            "theorem-3.1",
            "theorem-3.1-sharp",
            "theorem-3.2",
            "theorem-3.2-sharp",
        ],
        contraction.contraction: contraction.STATEMENTS,
        note.iterations: ["note-ascent", "note-labelled-fit"],
        note.collapse: ["note-collapse"],
    },
)
