"""EM trajectories, fixed points and contraction quantities, for any model."""
