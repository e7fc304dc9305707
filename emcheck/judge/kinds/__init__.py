"""The kinds of claim. Each is one module, named after its decorator, with a ``KIND`` in it."""
