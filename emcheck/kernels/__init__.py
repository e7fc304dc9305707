"""Hot loops, compiled by numba on first use. Each is the only copy of its logic."""
