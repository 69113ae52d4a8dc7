"""An SVM's training in scikit-learn, and its prediction in PyTorch in two forms."""

from functools import partial

import numpy as np
import torch
from common import add_peer, median_seconds
from sklearn.svm import SVC

C = 100
GAMMA = 0.003
FITS = 3
REPEATS = 21


def standardised(scene):
    """All pixels, and those that train: four in five of the labelled ones."""
    labelled = np.flatnonzero(scene.truth.ravel())
    training = labelled[np.arange(len(labelled)) % 5 != 4]
    pixels = scene.pixels.astype(np.float64)
    return (pixels - pixels[training].mean(0)) / pixels[training].std(0), training


class Model:
    """A column per pair of classes, so that one product gives all the decisions."""

    def __init__(self, svc, device):
        def tensor(values):
            return torch.tensor(values, dtype=torch.float32, device=device)

        classes = len(svc.classes_)
        owner = np.repeat(np.arange(classes), svc.n_support_)
        first, second = np.triu_indices(classes, 1)
        weights = (owner[:, None] == first) * svc.dual_coef_[second - 1].T
        weights += (owner[:, None] == second) * svc.dual_coef_[first].T
        self.vectors = tensor(svc.support_vectors_)
        self.norms = -GAMMA * self.vectors.square().sum(1)
        self.weights = tensor(weights)
        self.intercept = tensor(svc.intercept_)
        self.ballots = tensor(np.eye(classes)[first] - np.eye(classes)[second])
        # Less than a vote, and most for the first class, which wins a tie.
        self.start = tensor(np.arange(classes) * (1 - 0.5 / classes))
        ones = torch.ones_like(self.norms)
        padding = self.vectors.new_zeros(len(ones), -(self.vectors.shape[1] + 2) % 4)
        self.extended = torch.column_stack(
            [2 * GAMMA * self.vectors, -GAMMA * ones, self.norms, padding]
        )

    def vote(self, kernel):
        wins = torch.addmm(self.intercept, kernel, self.weights) > 0
        return torch.addmm(self.start, wins.float(), self.ballots).argmax(1)


def with_addmm(model, pixels):
    """The usual form: the norms are added to the product."""
    exponents = torch.addmm(model.norms, pixels, model.vectors.T, alpha=2 * GAMMA)
    return model.vote(exponents.sub_(pixels.square().sum(1, keepdim=True), alpha=GAMMA).exp_())


def with_norms_as_features(model, pixels):
    """The first product gives the exponents, so only `exp` passes over them."""
    rest = pixels.new_ones(len(pixels), model.extended.shape[1] - pixels.shape[1] - 1)
    extended = torch.column_stack([pixels, pixels.square().sum(1), rest])
    return model.vote((extended @ model.extended.T).exp_())


def add(bench, scene):
    if not {"svm-fit", "svm-predict"} & bench["cases"].keys():
        return
    pixels, training = standardised(scene)
    samples, labels = pixels[training], scene.truth.ravel()[training]
    svc = SVC(C=C, gamma=GAMMA)
    seconds = median_seconds(partial(svc.fit, samples, labels), FITS)
    if "svm-fit" in bench["cases"]:
        add_peer(bench, "svm-fit", "scikit-learn", {"svc": seconds})
    if "svm-predict" in bench["cases"]:
        torch.backends.cuda.matmul.allow_tf32 = False
        model = Model(svc, bench["device"])
        on_device = torch.tensor(pixels, dtype=torch.float32, device=bench["device"])
        expected = svc.predict(pixels[::40])
        forms = {}
        for form in (with_addmm, with_norms_as_features):
            found = svc.classes_[form(model, on_device).cpu().numpy()[::40]]
            if np.mean(found == expected) < 0.99:
                raise SystemExit(f"{form.__name__} does not give scikit-learn's labels.")
            predict = partial(form, model, on_device)
            forms[form.__name__] = median_seconds(predict, REPEATS, on_device.device)
        add_peer(bench, "svm-predict", "pytorch", forms)
