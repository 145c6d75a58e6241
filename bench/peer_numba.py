"""The kernels suite in Numba, on all cores."""
import numba
import numpy as np

import peer
import peer_numpy

upload, download, wait = peer_numpy.upload, peer_numpy.download, peer_numpy.wait


@numba.njit(parallel=True)
def escape(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    steps = np.empty((len(down), len(across)), np.float32)
    for row in numba.prange(len(down)):
        for column in range(len(across)):
            x, y, k = np.float32(0), np.float32(0), 0
            while k < 500 and not x * x + y * y > 4:
                x, y, k = x * x - y * y + across[column], np.float32(2) * x * y + down[row], k + 1
            steps[row, column] = k
    return steps


@numba.njit(parallel=True)
def pulls(place: np.ndarray, mass: np.ndarray) -> np.ndarray:
    pull = np.empty_like(place)
    for i in numba.prange(len(mass)):
        x, y, z = place[i, 0], place[i, 1], place[i, 2]
        ax = ay = az = 0.0
        for j in range(len(mass)):
            dx, dy, dz = place[j, 0] - x, place[j, 1] - y, place[j, 2] - z
            r2 = dx * dx + dy * dy + dz * dz + 0.01
            w = mass[j] / (r2 * np.sqrt(r2))
            ax, ay, az = ax + w * dx, ay + w * dy, az + w * dz
        pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az
    return pull


@numba.njit(parallel=True)
def product(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, x: np.ndarray) -> np.ndarray:
    y = np.empty_like(x)
    for r in numba.prange(len(x)):
        s = 0.0
        for k in range(starts[r], starts[r + 1]):
            s += values[k] * x[columns[k]]
        y[r] = s
    return y


def kernels(bench: peer.Bench) -> None:
    inputs = peer.KernelInputs(bench)
    bench.measure("escape time, by map", lambda: escape(*inputs.plane), 5)
    bench.measure("all pairs, by parallel for", lambda: pulls(*inputs.bodies), 5)
    bench.measure("sparse product, by parallel for", lambda: product(*inputs.matrix), 5)
