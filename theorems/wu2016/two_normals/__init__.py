"""The lecture note: a mixture of two normals with a known weight."""
