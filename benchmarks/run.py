"""Time emcheck beside its peers, and print the table. Name modules to run only those."""

import importlib
import sys

from harness import HEADER

if __name__ == "__main__":
    print(HEADER)
    for name in sys.argv[1:] or ["canonical", "supremum", "free_mixture", "diagnose"]:
        for row in importlib.import_module(name).rows():
            print(row, flush=True)
