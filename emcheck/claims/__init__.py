"""How a statement is written: axes, premises, comparisons and the kinds of claim."""
