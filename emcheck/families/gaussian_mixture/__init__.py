"""Gaussian mixtures, with four structures of covariance."""
