"""Runs suites in one peer library, and prints what work/measure.clv prints for clrepl.

usage: peer.py PEER FOLDER SUITE...
"""
import importlib
import json
import math
import pathlib
import statistics
import sys
import time
from collections.abc import Callable
from types import ModuleType

import numpy as np


class Bench:
    """What a peer's suites are given: the shared input, and the clock."""

    def __init__(self, folder, peer):
        self.folder, self.peer = pathlib.Path(folder), peer
        self.input = peer.upload(np.load(self.folder / "input.npy"))

    def report(self, name, seconds, result):
        if getattr(result, "ndim", 0) > 0:
            result = np.abs(self.peer.download(result.reshape(-1)[::997])).astype(float).sum()
        print(f"{name}\t{seconds:.9g}\t{float(result):.17g}", flush=True)

    def once(self, work):
        start = time.perf_counter()
        result = work()
        self.peer.wait(result)
        return time.perf_counter() - start, result

    def measure(self, name, work, repeats=9, check=lambda result: result):
        """A name may be measured in several forms; the fastest counts."""
        times = []
        for _ in range(repeats + 1):
            result = None
            seconds, result = self.once(work)
            times.append(seconds)
        self.report(name, statistics.median(times[1:]), check(result))

    def first_answers(self, module, fuse, a):
        """Times expressions that are new to this process. The first only warms the compiler."""
        times = []
        for text in json.loads((self.folder / "expressions.json").read_text()):
            names = {name: getattr(module, name) for name in ("sin", "cos", "tanh", "abs")}
            function = fuse(eval("lambda a: " + text, names))
            seconds, result = self.once(lambda: function(a))
            times.append(seconds)
        self.report("first answer", statistics.median(times[1:]), result)


def mandelbrot_steps(count):
    def steps_of(x, y, steps, cx, cy):
        for _ in range(count):
            xx, yy = x * x, y * y
            steps = steps + (xx + yy <= 4)
            x, y = xx - yy + cx, 2 * x * y + cy
        return x, y, steps
    return steps_of


def mandelbrot_plane(side=4096):
    cx, cy = np.meshgrid(np.linspace(-2, 1, side), np.linspace(-1.5, 1.5, side))
    return cx.astype(np.float32), cy.astype(np.float32)


def heat_change(u):
    return 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])


def option_inputs(u, reversed_u):
    return u * 25 + 5, reversed_u * 99 + 1, (u * 1024 % 1) * 9.75 + 0.25


def black_scholes(module, erf):
    def price(spot, strike, years):
        def normal_cdf(x):
            return 0.5 + 0.5 * erf(x * 0.7071067811865476)
        spread = 0.3 * module.sqrt(years)
        d1 = (module.log(spot / strike) + (0.02 + 0.5 * 0.3**2) * years) / spread
        return spot * normal_cdf(d1) - strike * module.exp(-0.02 * years) * normal_cdf(d1 - spread)
    return price


def algebra(bench: Bench, module: ModuleType, fuse: Callable[[Callable], Callable] = lambda function: function) -> None:
    """Any module with NumPy's names. The inputs are made on the host, so that they are the same for all."""
    u, linalg, upload = np.load(bench.folder / "input.npy"), module.linalg, bench.peer.upload
    n, rows = (4096, 10**8) if len(u) >= 10**8 else (1024, 10**7)

    def drawn(*sizes: int) -> np.ndarray:
        return (u[:math.prod(sizes)].astype(float) - 0.5).reshape(sizes)

    def measure(name: str, function: Callable, *arrays: np.ndarray, check: Callable = lambda result: result) -> None:
        operands, fused = [upload(array) for array in arrays], fuse(function)
        bench.measure(name, lambda: fused(*operands), 5, check)

    a = drawn(n, n)
    measure("solve", linalg.solve, a, u[-n:].astype(float))
    measure("cholesky", linalg.cholesky, a @ a.T + n * np.eye(n))
    measure("1e6 solves, 3 by 3", linalg.solve, drawn(10**6, 3, 3) + 2 * np.eye(3), drawn(10**6, 3, 1))
    a = drawn(512, 512)
    measure("qr", linalg.qr, a, check=lambda result: result[1])
    measure("eigh", linalg.eigh, a + a.T, check=lambda result: result[0])
    measure("svd", linalg.svd, a, check=lambda result: result[1])
    # The peers are told how many groups there are, and that the keys count them.
    size = {"length" if module.__name__ == "jax.numpy" else "minlength": 1000}
    measure("grouped mean", lambda x, keys: module.bincount(keys, x, **size) / module.bincount(keys, **size),
            u[:rows].astype(float), (u[-rows:].astype(float) * 1000).astype(np.int64))


def gradients(bench: Bench, module: ModuleType, grad: Callable[[Callable], Callable], fuse: Callable[[Callable], Callable]) -> None:
    """The work of gradients.clv, for a module whose grad takes a list of arrays."""
    u, upload, width = np.load(bench.folder / "input.npy"), bench.peer.upload, 1024
    batch = 4096 if len(u) >= 2**26 else 512

    def drawn(i: int, rows: int) -> np.ndarray:
        return (u[i * 2**22:][:rows * width] - 0.5).reshape(rows, width)

    def loss(p: list, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return ((module.tanh(module.tanh(x @ p[0] + p[3]) @ p[1] + p[4]) @ p[2] + p[5] - y) ** 2).mean()

    x, y = upload(drawn(0, batch)), upload(drawn(1, batch))
    net = [upload(part) for part in (*np.split(drawn(2, 3 * width) / 8, 3), *drawn(3, 3))]
    step = fuse(lambda p, x, y: [part - 100 * slope for part, slope in zip(p, grad(loss)(p, x, y))])
    bench.measure("training step", lambda: step(net, x, y), check=lambda p: p[0] - net[0])

    a, slopes = upload(u[:2**26] * 4 - 2), fuse(grad(lambda a: (module.tanh(a) * a + module.exp(-a**2)).sum()))
    bench.measure("fused gradient", lambda: slopes(a))


class KernelInputs:
    """Those of work/kernels.clv."""

    def __init__(self, bench: Bench) -> None:
        u = np.load(bench.folder / "input.npy")
        side, bodies, rows = (8192, 2**17, 2**23) if len(u) >= 10**8 else (1024, 2**12, 2**19)
        starts = np.concatenate([[0], np.cumsum((u[:rows] * 31).astype(np.int64) + 1)])
        columns = (np.arange(starts[-1]) // 16 + (u[-starts[-1]:] * 4096).astype(np.int64)) % rows
        self.plane = [np.linspace(-2, 1, side).astype(np.float32), np.linspace(-1.5, 1.5, side).astype(np.float32)]
        self.bodies = [u[:3 * bodies].astype(float).reshape(-1, 3), u[-bodies:].astype(float)]
        self.matrix = [starts, columns, u[:starts[-1]].astype(float), u[-rows:].astype(float)]


def main(name, folder, *suites):
    peer = importlib.import_module("peer_" + name)
    print(name, importlib.import_module(name).__version__, file=sys.stderr)
    bench = Bench(folder, peer)
    for suite in suites:
        if hasattr(peer, suite):
            getattr(peer, suite)(bench)


if __name__ == "__main__":
    main(*sys.argv[1:])
