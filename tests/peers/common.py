"""What the peers share: the scene, the timing, and their place in the JSON of `cagtp bench`."""

import functools
import statistics
import time

import numpy as np
import scipy.io
import torch

POOL_MODES = ("queue", "direct", "double-slot", "partitioned", "device-queue")


def read_array(path, dimensions):
    if path.endswith(".npy"):
        return np.load(path)
    arrays = scipy.io.loadmat(path).values()
    return next(array for array in arrays if getattr(array, "ndim", 0) == dimensions)


class Scene:
    def __init__(self, cube_path, truth_path):
        self.cube = read_array(cube_path, 3).astype(np.float32)
        self.pixels = self.cube.reshape(-1, self.cube.shape[-1])
        self.truth_path = truth_path

    @functools.cached_property
    def truth(self):
        if self.truth_path is None:
            raise SystemExit("These cases need the ground truth. Name it after the scene.")
        return read_array(self.truth_path, 2).astype(np.int64)


def median_seconds(work, repeats, gpu=None):
    """After one call to warm up. With a `gpu`, each time includes waiting for it."""
    times = []
    for _ in range(1 + repeats):
        began = time.perf_counter()
        work()
        if gpu is not None:
            torch.cuda.synchronize(gpu)
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def add_peer(bench, name, peer, forms, target=None):
    """`forms` holds the seconds of each way to write the work. The fastest is the peer."""
    case = bench["cases"][name]
    pool = min((mode for mode in POOL_MODES if mode in case), key=case.get)
    case[peer] = min(forms.values())
    bench["ratios"][f"{name}-{peer}"] = {
        "pool": pool,
        "peer": peer,
        "ratio": case[peer] / case[pool],
        "target": target,
        "forms": forms,
    }
