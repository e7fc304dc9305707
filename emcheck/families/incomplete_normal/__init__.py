"""A multivariate normal with missing cells."""
