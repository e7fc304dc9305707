"""Time emcheck beside its peers, and print the table. Name modules to run only those."""

import importlib
import sys

from harness import HEADER

MODULES = ["canonical", "supremum", "free_mixture", "hidden_markov", "diagnose", "verify"]

if __name__ == "__main__":
    print(HEADER)
    for name in sys.argv[1:] or MODULES:
        for row in importlib.import_module(name).rows():
            print(row, flush=True)
