"""pomegranate's side of free_mixture.py, which describes the files. Exits with 3 if it is missing.

It runs in a process of its own, so that torch can live in another environment.
"""

import sys
import time
from pathlib import Path


def main(folder, batch, n, d, components, steps, attempts):
    try:
        import numpy as np
        import torch
        from pomegranate.distributions import Normal
        from pomegranate.gmm import GeneralMixtureModel
    except ImportError:
        sys.exit(3)
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    data = torch.from_numpy(np.fromfile(folder / "data").reshape(batch, n, d))
    start = torch.from_numpy(np.fromfile(folder / "start").reshape(components, d))

    def fit(rows):
        normals = [Normal(mean.clone(), torch.eye(d), check_data=False) for mean in start]
        model = GeneralMixtureModel(normals, max_iter=steps, tol=-np.inf, check_data=False)
        model.fit(rows)
        return [normal.means.numpy() for normal in normals]

    best = np.inf
    for _ in range(attempts):
        began = time.process_time()
        means = [fit(rows) for rows in data]
        best = min(best, time.process_time() - began)
    np.append(best, means).tofile(folder / "result")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
