"""Mixtures of independent Poisson counts."""
