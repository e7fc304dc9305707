"""What the report draws beside the verdicts. `paper.py` says which statements call for each."""
