"""Hidden Markov models whose states emit categories."""
