"""The model protocol, and the models that ship with emcheck."""
