#!/usr/bin/env python3
"""Runs the same work in clrepl and in each peer that is installed, checks that the answers agree,
and prints times and ratios. Needs NumPy."""
import argparse
import concurrent.futures
import contextlib
import importlib.util
import json
import multiprocessing
import os
import pathlib
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np

import report

HERE = pathlib.Path(__file__).resolve().parent
GPU = dict(size=2**28, devices=["gpu"], peers=["torch", "jax", "cupy"],
           suites=["fused", "options", "simulations", "small", "algorithms", "matmul", "algebra", "kernels", "gradients", "adjoints",
                   "first", "start", "scaling"])
CPU = dict(size=2**24, devices=["host", "opencl"], peers=["numpy", "numexpr", "numba"],
           suites=["fused", "expressions", "single", "algorithms", "algebra", "kernels", "gradients", "fitting", "loops", "npy", "csv", "start", "scaling"])
# These say nothing of a driver for processors.
HOST_ONLY = {"algebra", "kernels", "gradients", "fitting", "loops", "npy", "csv", "scaling"}
STARTS = {
    "torch": "import torch; print(float((3 * torch.tanh(torch.tensor([0., 1, 10], device='cuda'))).sum()))",
    "jax": "import jax.numpy as np; print(float((3 * np.tanh(np.array([0., 1, 10]))).sum()))",
    "cupy": "import cupy as np; print(float((3 * np.tanh(np.array([0., 1, 10]))).sum()))",
    "numpy": "import numpy as np; print(float((3 * np.tanh(np.array([0., 1, 10]))).sum()))",
}


def write_inputs(folder, size, suites):
    generator = np.random.default_rng(1)
    np.save(folder / "input.npy", generator.random(size, np.float32))
    if "npy" in suites:
        np.save(folder / "large.npy", generator.random(10**9 // 8))
    if "csv" in suites:
        rows = "".join(",".join(f"{x:.9f}" for x in row) + "\n" for row in generator.uniform(10, 99, (38462, 4)))
        (folder / "large.csv").write_text("a,b,c,d\n" + rows * 100)
    expressions = [new_expression() for _ in range(8)]
    (folder / "expressions.json").write_text(json.dumps(expressions))
    steps = "".join(f"r = 0; start = clock(); r = {text}; times[{i}] = clock() - start\n" for i, text in enumerate(expressions))
    (folder / "first.clv").write_text(
        f'include("{(HERE / "work/measure.clv").as_posix()}"); a = load(input); times = zeros({len(expressions)})\n{steps}'
        'print(format("first answer\\t%.9g\\t%.17g", median(times[1:]), digest(r)))\n')


def new_expression():
    """Five operations, drawn afresh on every run so that no cache has them."""
    text = "a"
    for form in random.sample(["sin(X)", "cos(X)", "tanh(X)", "abs(X)", "(X * a)", "(X + a)", "(a * X)", "(1.5 - X)", "(X * 0.7)", "(X + 2)"], 5):
        text = form.replace("X", text)
    return text


@contextlib.contextmanager
def started(command, patience, **environment):
    """A command that outlasts its patience is named and aborted, which makes Go and Python show where they stood."""
    def abort():
        print(f"no end after {patience:g} s:", *command, file=sys.stderr)
        process.send_signal(signal.SIGABRT)

    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment | {"PYTHONFAULTHANDLER": "1"})
    watchdog = threading.Timer(patience, abort)
    watchdog.start()
    try:
        with process:
            yield process
    finally:
        watchdog.cancel()


def rows_of(command, patience, **environment):
    """Gives the rows that a command prints, its peak memory in bytes, and whether it succeeded."""
    with started(command, patience, **environment) as process:
        lines = [line.split("\t") for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        print("failed:", *command, file=sys.stderr)
    return [(name, float(seconds), float(answer)) for name, seconds, answer in lines], usage.ru_maxrss * 1024, status == 0


def time_start(command, patience, repeats):
    """From starting the process to its first line of output. The first run fills the caches."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        with started(command, patience) as process:
            answer = float(process.stdout.readline())
            times.append(time.perf_counter() - start)
    return "start to first result", statistics.median(times[1:]), answer


def run(arguments, plan, folder):
    results, repeats = report.Results(plan["devices"], plan["size"]), 2 if plan is GPU else 15
    patience = arguments.patience
    for device in plan["devices"]:
        clrepl = [arguments.binary, "--device", device]
        for suite in arguments.suites:
            if suite == "start":
                results.add(device, [time_start(clrepl + ["-e", "sum(3 * tanh([0, 1, 10]))"], patience, repeats)])
            elif device != "opencl" or suite not in HOST_ONLY:
                defines = dict(input=(folder / "input.npy").as_posix(), folder=folder.as_posix(), size=10**7 if plan is GPU else 10**6)
                script = (folder if suite == "first" else HERE / "work") / f"{suite}.clv"
                flags = [f"-D{name}={json.dumps(value)}" for name, value in defines.items() if re.search(rf"\b{name}\b", script.read_text())]
                # Except for a first answer, the untimed call waits for the compiler, as it does in the peers.
                rows, _, finished = rows_of(clrepl + flags + [str(script)], patience, CLREPL_BYTECODE="" if suite == "first" else "off")
                results.add(device, rows, finished)
                if suite == "csv":
                    _, peak, _ = rows_of(clrepl + flags + ["-e", 't = load(folder + "/large.csv"); sync()'], patience)
                    results.notes.append(f"Peak memory of a process that loads the CSV's 123 MB of numbers: {peak / 1e6:.0f} MB.")
    for name in arguments.peers:
        rows, _, finished = rows_of([sys.executable, str(HERE / "peer.py"), name, str(folder), *arguments.suites], patience)
        results.add(name, rows, finished)
        if "start" in arguments.suites and name in STARTS:
            results.add(name, [time_start([sys.executable, "-uc", STARTS[name]], patience, repeats)])
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("machine", choices=["gpu", "cpu"])
    for name in ("suites", "peers", "devices"):
        parser.add_argument("--" + name, nargs="*", help="run only these")
    parser.add_argument("--patience", type=float, default=600, help="seconds that one command may take")
    arguments = parser.parse_args()
    plan = GPU if arguments.machine == "gpu" else CPU
    plan["devices"], arguments.suites = arguments.devices or plan["devices"], arguments.suites or plan["suites"]
    if arguments.peers is None:
        arguments.peers = [name for name in plan["peers"] if importlib.util.find_spec(name)]
    subprocess.run([arguments.binary, "--devices"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        # In another process, as a child's peak memory starts from its parent's. A fork could inherit a lock from NumPy's threads.
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(write_inputs, pathlib.Path(folder), plan["size"], arguments.suites).result()
        results = run(arguments, plan, pathlib.Path(folder))
    return 0 if results.show() else 1


if __name__ == "__main__":
    sys.exit(main())
