"""The models of real data. A family is a folder here, and is found by itself."""
