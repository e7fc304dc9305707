"""What the benchmarks share: how to time, and how to report."""

import time
import timeit
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

ATTEMPTS = 3
HEADER = """\
| Work | Size | emcheck | Peers | Ratio | Target | Note |
|---|---|--:|---|--:|---|---|"""


def best_time(work, attempts=ATTEMPTS):
    """The least CPU time of a few attempts on one thread, and the result.

    The first attempt also loads or compiles the kernels, so one attempt is only for a peer.
    """
    results = []
    with threadpool_limits(1):
        timer = timeit.Timer(lambda: results.append(work()), timer=time.process_time)
        return min(timer.repeat(attempts, 1)), results[-1]


def duration(seconds):
    if seconds is None:
        return "missing"
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


@dataclass(frozen=True)
class Row:
    work: str
    size: str
    seconds: float | None
    #: Each peer's seconds, or None if it is not installed. The ratio is to the fastest.
    peers: dict
    target: float
    note: str = ""

    def __str__(self):
        peers = "; ".join(f"{name} {duration(seconds)}" for name, seconds in self.peers.items())
        timed = [seconds for seconds in self.peers.values() if seconds]
        ratio = min(timed) / self.seconds if timed else None
        outcome = ", missed" if ratio and ratio < self.target else ""
        cells = [
            self.work,
            self.size,
            duration(self.seconds),
            peers,
            f"{ratio:.3g}×" if ratio else "",
        ]
        return f"| {' | '.join(cells)} | {self.target:g}×{outcome} | {self.note} |"
