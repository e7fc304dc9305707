"""The time and memory of `emcheck.rates` at its limits, and how far the enclosure of Γ̄ₙ closes."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

import emcheck as ec

MIXTURE, REGRESSION, MISSING = (
    ec.SymmetricMixture(),
    ec.SymmetricRegression(),
    ec.MissingCovariates(),
)
# The model, p, the SNR, the rows of data and δ. The radius is ‖θ*‖/4.
CASES = [
    (REGRESSION, 3, 10, 50, None),
    (REGRESSION, 3, 40, 300, None),
    (REGRESSION, 3, 10, 30_000, None),
    (REGRESSION, 20, 2, 250_000, None),
    (MISSING, 20, 2, 250_000, None),
    (MISSING, 50, 2, None, None),
    *((model, 500, 2, None, None) for model in (MIXTURE, REGRESSION, MISSING)),
    *((model, 500, 2, 5000, 0.05) for model in (MIXTURE, REGRESSION, MISSING)),
]


def measure(model, p, snr, n, delta):
    rng = np.random.default_rng(0)
    theta = rng.standard_normal(p)
    theta *= snr / np.linalg.norm(theta)
    data = n and model.sample(rng, theta, n, 1)[0]
    with threadpool_limits(1):
        began = time.process_time()
        sample = ec.rates(model, theta, snr / 4, data=data, delta=delta).sample
        seconds = time.process_time() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    gap = f"{sample.gamma_upper / sample.gamma - 1:.2g}" if sample and sample.gamma_upper else ""
    cells = [type(model).__name__, p, snr, f"{n:,}" if n else "", delta or ""]
    return f"| {' | '.join(map(str, cells))} | {seconds:.2g} s | {megabytes:.0f} MB | {gap} |"


if __name__ == "__main__":
    print("| Model | p | SNR | Rows | δ | CPU time | Memory | Γ̄ₙ's relative gap |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    # Each case has a process of its own, so that the peak memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for model in (REGRESSION, MISSING):
            pool.submit(measure, model, 2, 2, 50, 0.5).result()  # compiles the kernels
        for case in CASES:
            print(pool.submit(measure, *case).result(), flush=True)
