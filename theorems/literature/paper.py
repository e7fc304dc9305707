"""The front page of the collection."""

import emcheck as ec

from .three_bounds import three_bounds

PAPER = ec.Paper(
    title="Three other analyses of EM: their results, restated",
    authors="Balakrishnan, Wainwright and Yu; Daskalakis, Tzamos and Zampetakis; "
    "Dwivedi, Ho, Khamaru and others",
    restated=True,
    main={
        "bwy-sample": r"Balakrishnan et al.: if the population’s step contracts by $\kappa$, and "
        r"the sample’s stays within $\varepsilon \le (1 - \kappa)r$ of it, "
        r"$$\|\theta^t - \theta^*\| \le "
        r"\kappa^t\|\theta^0 - \theta^*\| + \varepsilon/(1 - \kappa).$$",
        "dtz-ten-steps": r"Daskalakis et al.: on the line with $\theta^* \ge 1$, ten steps of the "
        "population’s EM from infinity end within 0.01 of the truth.",
        "dwivedi-sample": r"Dwivedi et al.: where the two components coincide, EM’s error after "
        r"about $\sqrt n$ steps is of order $n^{-1/4}$.",
    },
    names={
        "bwy-population": "Population EM",
        "bwy-sample": "Sample EM",
        "bwy-gradient": "Gradient EM",
        "dtz-line": "On the line",
        "dtz-space": "In space",
        "dtz-ten-steps": "Ten steps",
        "dwivedi-population": "The singular step",
        "dwivedi-sample": "The singular rate",
        "dwivedi-control": "Control",
    },
    sections=[
        ec.Section(
            "Statistical guarantees for the EM algorithm",
            ("bwy-population", "bwy-sample", "bwy-gradient"),
            "Balakrishnan, Wainwright and Yu (2017)",
            r"$M$ is the population’s EM step and $M_n$ the sample’s. $Q(\cdot \mid \theta^*)$ is "
            r"$\lambda$-strongly concave and $\mu$-smooth, and $B_r$ is the ball around "
            r"$\theta^*$. Among the parameters, `snr` is $\|\theta^*\|/\sigma$ and `omega` is "
            r"$r/\|\theta^*\|$.",
        ),
        ec.Section(
            "Ten steps of EM suffice for mixtures of two Gaussians",
            ("dtz-line", "dtz-space", "dtz-ten-steps"),
            "Daskalakis, Tzamos and Zampetakis (2017)",
            r"The population’s step $M$ on the symmetric mixture, with $\sigma = 1$.",
        ),
        ec.Section(
            "Singularity, misspecification, and the convergence rate of EM",
            ("dwivedi-population", "dwivedi-sample", "dwivedi-control"),
            "Dwivedi, Ho, Khamaru and others (2020)",
            r"The symmetric mixture on the line at $\theta^* = 0$, with $\sigma = 1$. No ball "
            "there has a contraction factor below 1.",
        ),
    ],
    added=["dwivedi-control"],
    figures={three_bounds: ["bwy-sample"]},
)
