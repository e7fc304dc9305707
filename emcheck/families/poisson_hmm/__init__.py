"""Hidden Markov models whose states emit Poisson counts."""
