"""Array types, stable elementary functions, derivatives and optimisation over balls."""
