"""From a fit to real data: whether it has converged, how fast EM moves there, how far off it is."""
