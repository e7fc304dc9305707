"""Latent classes: mixtures in which each class answers every item independently."""
