"""scikit-learn's estimate of I(A;B) for leaklab's estimator `command`."""

import os
import sys

import numpy as np
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

table = np.loadtxt(sys.argv[-1], delimiter=",", skiprows=1, ndmin=2)
if table.shape[1] != 2:
    print("scikit-learn takes one column on each side", file=sys.stderr)
    sys.exit(77)

a_type, b_type = os.environ["LEAKLAB_TYPES"].split(",")
estimator = mutual_info_classif if a_type == "categorical" else mutual_info_regression
nats = estimator(
    table[:, 1:],
    table[:, 0],
    discrete_features=b_type == "categorical",
    random_state=int(os.environ["LEAKLAB_SEED"]),
)
print(nats[0])
