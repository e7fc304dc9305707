"""Sections 2 and 3 of the paper: statements that hold for every model."""
