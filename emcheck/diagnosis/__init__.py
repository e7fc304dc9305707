"""Has a real fit converged, how fast, and how far off is it?"""
