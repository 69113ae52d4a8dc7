"""Nearest neighbours in PyTorch, in three forms, and spectral clustering in scikit-learn."""

from functools import partial

import torch
from common import add_peer, median_seconds
from sklearn.cluster import SpectralClustering
from sklearn.metrics import normalized_mutual_info_score

NEIGHBOURS = 10
CLUSTERS = 16
ROWS_AT_ONCE = 4096


def with_cdist(points):
    """The form that most PyTorch programs use."""
    return torch.cdist(points, points).topk(NEIGHBOURS, largest=False)


def with_cdist_in_parts(points):
    """The same without holding all n² distances."""
    parts = points.split(ROWS_AT_ONCE)
    return [torch.cdist(part, points).topk(NEIGHBOURS, largest=False) for part in parts]


def with_addmm(points):
    """One fused product, without the root and the terms that do not change a row's order."""
    scores = torch.addmm(points.square().sum(1), points, points.T, alpha=-2)
    return scores.topk(NEIGHBOURS, largest=False)


def add(bench, scene):
    if "neighbours" in bench["cases"]:
        torch.backends.cuda.matmul.allow_tf32 = False
        points = torch.from_numpy(scene.pixels).to(bench["device"])
        forms = {
            form.__name__: median_seconds(partial(form, points), 9, points.device)
            for form in (with_cdist, with_cdist_in_parts, with_addmm)
        }
        add_peer(bench, "neighbours", "pytorch", forms)
    if "spectral" in bench["cases"]:
        classes = scene.truth.reshape(-1)
        pixels = scene.pixels[classes > 0]
        model = SpectralClustering(
            CLUSTERS,
            affinity="nearest_neighbors",
            n_neighbors=NEIGHBOURS,
            random_state=0,
            n_jobs=-1,
        )
        forms = {"arpack": median_seconds(lambda: model.fit(pixels), repeats=3)}
        add_peer(bench, "spectral", "scikit-learn", forms)
        bench["ratios"]["spectral-scikit-learn"]["peer_nmi"] = normalized_mutual_info_score(
            classes[classes > 0], model.labels_
        )
