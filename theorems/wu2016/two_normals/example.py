"""The lecture note's four labelled points, and the ranges of θ = (μ₁, μ₂, σ₁², σ₂²) around them."""

import numpy as np

import emcheck as ec

MODEL = ec.TwoNormals(weight=0.5)
POINTS = np.array([[0.26], [0.75], [0.23], [0.11]])
LABELS = np.array([0, 0, 1, 1])
LABELLED_FIT = np.array([0.505, 0.17, 0.060025, 0.0036])

MEANS = ec.vectors(2, 0, 1)
VARIANCES = ec.vectors(2, 0.003, 1, log=True)
