"""Prints the values that tests/projects/statistics_test.cpp expects.

Needs scikit-learn, statsmodels and SciPy.
"""

import numpy as np
from scipy import ndimage
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

i = np.arange(1000)
truth = 1 + i * i % 7 % 4
first = np.where(i % 5 == 0, 1 + i % 6, truth)
second = np.where(i % 7 < 2, 1 + i % 3, truth)
print("accuracy", metrics.accuracy_score(truth, first))
print("kappa", metrics.cohen_kappa_score(truth, first))
print("f1", metrics.f1_score(truth, first, average=None).tolist())
print("mean f1", metrics.f1_score(truth, first, average="macro"))

right = metrics.confusion_matrix(first != truth, second != truth)
for table in (right, [[0, 3], [12, 0]], [[0, 5], [5, 0]], [[0, 50400], [49700, 0]]):
    print(np.ravel(table), mcnemar(table, exact=False).statistic, mcnemar(table, exact=True).pvalue)

values = [0.81, 0.845, 0.79, 0.9]
print("spread", np.mean(values), np.std(values, ddof=1))


def majority(window):
    own = int(window[len(window) // 2])
    counts = np.bincount(window.astype(int), minlength=5)
    counts[0] = 0
    return own if own == 0 or counts[own] == counts.max() else counts.argmax()


classes = ((i * i // 11 + i // 3) % 5).reshape(25, 40)
for side in (3, 9):
    filtered = ndimage.generic_filter(classes, majority, size=side, mode="constant")
    print("majority", side, int(filtered.ravel() @ i))
