import numpy as np


def initialize(n):
    return np.arange(n) % 7.0
