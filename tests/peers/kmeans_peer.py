"""One iteration of K-means in PyTorch, in three forms."""

import torch
from common import add_peer, median_seconds

CLUSTERS = 16
ITERATIONS = 100
REPEATS = 9


def with_cdist(points, centres, _ones):
    """The form that most PyTorch programs use."""
    labels = torch.cdist(points, centres).argmin(1)
    sums = torch.zeros_like(centres).index_add_(0, labels, points)
    return sums / torch.bincount(labels, minlength=CLUSTERS).clamp(min=1)[:, None]


def with_index_add(points, centres, ones):
    """One fused product for the distances, and no call that waits for the GPU."""
    labels = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
    sums = torch.zeros_like(centres).index_add_(0, labels, points)
    counts = ones.new_zeros(CLUSTERS).index_add_(0, labels, ones)
    return sums / counts.clamp(min=1)[:, None]


def with_one_hot(points, centres, ones):
    """A second product in place of the atomic sums."""
    labels = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
    members = ones.new_zeros(CLUSTERS, len(points)).scatter_(0, labels[None], 1)
    return members @ points / members.sum(1).clamp(min=1)[:, None]


def seconds_an_iteration(step, points):
    ones = points.new_ones(len(points))
    seeds = points[:: len(points) // CLUSTERS][:CLUSTERS].clone()

    def iterate():
        centres = seeds
        for _ in range(ITERATIONS):
            centres = step(points, centres, ones)

    return median_seconds(iterate, REPEATS, points.device) / ITERATIONS


def add(bench, scene):
    if "kmeans" in bench["cases"]:
        torch.backends.cuda.matmul.allow_tf32 = False
        points = torch.from_numpy(scene.pixels).to(bench["device"])
        forms = {
            step.__name__: seconds_an_iteration(step, points)
            for step in (with_cdist, with_index_add, with_one_hot)
        }
        add_peer(bench, "kmeans", "pytorch", forms, target=10)
