"""Hidden Markov models whose states emit normal rows."""
