"""A made-up program in NPBench's layout, on which CI tries run.py."""
import numpy as np


def kernel(a, steps):
    for _ in range(steps):
        a[1:-1] = (a[:-2] + a[2:]) / 2
    return np.sum(a[a > 2] ** 3)
