"""The lecture note's model: two normals on the line, with a known weight."""

from .model import TwoNormals

__all__ = ["TwoNormals"]
