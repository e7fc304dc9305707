"""Measure the judge on textbook bounds and their false neighbours: ``python run.py [SEED ...]``."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import means
import rates
import tails

import emcheck as ec

GROUPS = {
    "Up to a constant": rates.PAIRS,
    "With probability 1 − δ": tails.PAIRS,
    "In expectation, or always": means.PAIRS,
}
VERDICTS = ["supported", "inconclusive", "doubtful", "refuted", "vacuous", "error"]


def judge(task: tuple[str, int, str, int]) -> ec.Result:
    group, place, truth, seed = task
    return ec.check(getattr(GROUPS[group][place], truth), seed=seed)


def main() -> None:
    seeds = [int(seed) for seed in sys.argv[1:]] or [1]
    tasks = [
        (group, place, truth, seed)
        for truth in ("true", "false")
        for group, pairs in GROUPS.items()
        for place in range(len(pairs))
        for seed in seeds
    ]
    counts: dict[tuple[str, str], Counter[str]] = {}
    with ProcessPoolExecutor() as pool:
        for (group, _, truth, seed), result in zip(tasks, pool.map(judge, tasks), strict=True):
            counts.setdefault((truth, group), Counter())[result.verdict] += 1
            if (result.verdict == "supported") != (truth == "true") or result.verdict == "error":
                print(f"Seed {seed}: {result}\n", flush=True)
    shown = [verdict for verdict in VERDICTS if any(row[verdict] for row in counts.values())]
    print("| Claims | Kind | " + " | ".join(f"`{verdict}`" for verdict in shown) + " |")
    print("|---|---|" + "--:|" * len(shown))
    for (truth, group), row in counts.items():
        cells = " | ".join(str(row[verdict]) for verdict in shown)
        print(f"| {row.total() // len(seeds)} {truth} | {group} | {cells} |")


if __name__ == "__main__":
    main()
